"""The real-time clock."""

import time
from datetime import UTC, datetime, timedelta, timezone

FRAME_RATE = 60
FIXED_START = 946_684_800  # 2000-01-01 00:00 UTC
# Two days inside the years 1970 to 2999, which every system can convert in every zone.
EARLIEST, LATEST = 0, 32_503_507_200


class Clock:
    """With a `start` in Unix seconds, time follows the frames, in a zone `utc_offset` seconds east of UTC,
    so a run is repeatable anywhere. With None, it is the host's time in the host's zone."""

    def __init__(self, start: int | None = FIXED_START, utc_offset: int = 0) -> None:
        self.start = start
        self.zone = None if start is None else timezone(timedelta(seconds=utc_offset))
        self.frame = 0
        """How many frames have ended."""

    @property
    def seconds(self) -> float:
        """Game time since boot. It stands still in a pause."""
        return self.frame / FRAME_RATE

    @property
    def timestamp(self) -> int:
        """Unix seconds."""
        return int(time.time()) if self.start is None else self.start + self.frame // FRAME_RATE

    def now(self) -> datetime:
        return self.to_datetime(self.timestamp)

    def to_datetime(self, timestamp: int) -> datetime:
        """Local time. A timestamp before 1970 or after 2999 is clamped."""
        moment = datetime.fromtimestamp(min(max(timestamp, EARLIEST), LATEST), UTC)
        return moment.astimezone(self.zone).replace(tzinfo=None)

    def to_timestamp(self, local: datetime) -> int:
        return int(local.replace(tzinfo=self.zone).timestamp())
