"""Music, the engine, and a sound for each thing that happens."""

from dreambox import Machine, sdk

from .race import FPS, TURBO, Ending, Event, Race

# A chain of rings climbs the pentatonic scale of the music.
CHAIN_CENTS = 0, 200, 400, 700, 900, 1200, 900, 700, 400, 200


class Sounds:
    def __init__(self, machine: Machine) -> None:
        self._audio, self._pad, self._files = machine.audio, machine.pads[0], sdk.Assets(machine, "sound")
        self._effects = {event: self._files.sound(f"{event.name.lower()}.wav") for event in Event}
        self.beep = self._files.sound("beep.wav")
        self._engine = self._files.sound("engine.wav").play(loop=True, volume=0)
        self._audio.init_synth(self._files.read("band.sf2"))
        self._audio.set_midi_reverb(True)
        self._audio.set_midi_volume(0.7)

    def start_music(self) -> None:
        self._audio.play_midi(self._files.read("race.mid"), loop=True)

    def follow(self, race: Race) -> None:
        pace = race.speed / TURBO
        self._engine.set(volume=0.16 * min(2 * pace, 1), pitch=0.6 + pace + race.height / 40)
        self._pad.rumble = race.dazed > 65
        for event in race.events:
            cents = CHAIN_CENTS[(race.chain - 1) % len(CHAIN_CENTS)] if event is Event.RING else 0
            self._effects[event].play(volume=0.3, detune=cents, pan=race.lane / 40, reverb=True)
        if not race.ending and race.frames_left <= 10 * FPS and race.frames_left % FPS == 0:
            self.beep.play(volume=0.25)

    def finish(self, ending: Ending) -> None:
        self._audio.play_midi(self._files.read("win.mid" if ending is Ending.GOAL else "loss.mid"))
