"""The real-time clock."""

import time
from datetime import UTC, datetime, timedelta, timezone

from dreambox.answers import Answers
from dreambox.plumbing.saved import Saved, within

FRAME_RATE = 60
FIXED_START = 946_684_800  # 2000-01-01 00:00 UTC
# Two days inside the years 1970 to 2999, which every system can convert in every zone.
EARLIEST, LATEST = 0, 32_503_507_200
TIMES, UTC_OFFSETS = range(EARLIEST, LATEST + 1), range(-86_399, 86_400)


class Clock:
    """With a `start` in Unix seconds, time follows the frames, in a zone `utc_offset` seconds east of UTC,
    so a run is repeatable anywhere. With None, it is the host's time in the host's zone."""

    def __init__(self, start: int | None = FIXED_START, utc_offset: int = 0) -> None:
        self.set(start, utc_offset)
        self.frame = 0
        """How many frames have ended."""
        self.answers = Answers()

    def set(self, start: int | None, utc_offset: int) -> None:
        self.start, self.utc_offset = start, utc_offset
        self.zone = None if start is None else timezone(timedelta(seconds=utc_offset))

    @property
    def seconds(self) -> float:
        """Game time since boot. It stands still in a pause."""
        return self.frame / FRAME_RATE

    @property
    def timestamp(self) -> int:
        """Unix seconds."""
        if self.start is None:
            return self.answers.ask_number("time", lambda: int(time.time()), TIMES)
        return self.start + self.frame // FRAME_RATE

    def now(self) -> datetime:
        return self.to_datetime(self.timestamp)

    def to_datetime(self, timestamp: int) -> datetime:
        """Local time. A timestamp before 1970 or after 2999 is clamped."""
        moment = datetime.fromtimestamp(min(max(timestamp, EARLIEST), LATEST), UTC)
        return moment.astimezone(self._zone_at(moment)).replace(tzinfo=None)

    def to_timestamp(self, local: datetime) -> int:
        return int(local.replace(tzinfo=self._zone_at(local)).timestamp())

    def save_state(self) -> Saved:
        """The host's time is saved as the fixed clock that shows the same."""
        start = max(self.timestamp - self.frame // FRAME_RATE, EARLIEST)
        offset = time.localtime().tm_gmtoff if self.start is None else self.utc_offset
        return {"frame": self.frame, "start": start, "utc offset": offset}

    def load_state(self, saved: Saved) -> None:
        """The host's time goes on as it was."""
        self.frame = within(saved["frame"], range(1 << 30))
        if self.start is not None:
            self.set(within(saved["start"], TIMES), within(saved["utc offset"], UTC_OFFSETS))

    def _zone_at(self, moment: datetime) -> timezone:
        def look() -> int:
            return int((moment.astimezone().utcoffset() or timedelta()).total_seconds())

        return self.zone or timezone(timedelta(seconds=self.answers.ask_number("zone", look, UTC_OFFSETS)))
