import tracemalloc

from states.games import look, painter, play, python_painter, wasm_cart

from dreambox.states import Rewinder, rewind


def remembering(console, rewinder, frames):
    seen = {}
    for _ in range(frames):
        (console.press if console.frame % 7 < 3 else console.release)("a")
        console.step()
        rewinder.remember()
        seen[console.frame] = hash(look(console))
    return seen


def test_it_goes_back_through_what_was_seen_and_play_goes_on_the_same(boot, tmp_path):
    console = boot(painter(tmp_path))
    rewinder = Rewinder(console)
    assert Rewinder.suits(console) and not rewinder.back()
    seen, frames = remembering(console, rewinder, 40), []
    while rewinder.back():
        frames.append(console.frame)
        assert hash(look(console)) == seen[console.frame]
    assert frames == sorted(frames, reverse=True) and frames[0] < 40 and frames[-1] == 1
    assert 15 < len(frames) < 25
    assert remembering(console, rewinder, 39).items() <= seen.items()


def test_it_goes_back_out_of_a_crash_and_forgets_at_a_reset(boot, tmp_path):
    console = boot(wasm_cart(tmp_path, [[], ["unreachable"]]))
    rewinder = Rewinder(console)
    remembering(console, rewinder, 1)
    play(console, 1)
    assert console.crash and rewinder.back() and (console.crash, console.frame) == (None, 1)
    console.reset()
    console.step()
    assert not rewinder.back()


def test_it_keeps_its_span_within_its_memory_by_thinning_the_past(boot, tmp_path, monkeypatch):
    monkeypatch.setattr(rewind, "SPAN", 240)
    monkeypatch.setattr(rewind, "MAX_BYTES", 8_000_000)  # beside which the process's other memory is small
    fill = "(memory.fill (i32.const 65536) (global.get $sum) (i32.const 524288))"
    console = boot(painter(tmp_path, fill, pages=9))
    rewinder = Rewinder(console)
    remembering(console, rewinder, 1)
    tracemalloc.start()
    try:
        for _ in range(600):
            console.step()
            rewinder.remember()
        assert 0.5 < tracemalloc.get_traced_memory()[0] / rewind.MAX_BYTES < 1.1
    finally:
        tracemalloc.stop()
    assert 4 <= rewinder.seconds < 7
    frames = {console.frame}
    while rewinder.back():
        frames.add(console.frame)
    oldest, old, *_, recent, now = sorted(frames)
    assert old - oldest > 1.5 * (now - recent)


def test_a_python_cart_cannot(boot, tmp_path):
    console = boot(python_painter(tmp_path))
    rewinder = Rewinder(console)
    remembering(console, rewinder, 9)
    assert not Rewinder.suits(console) and not rewinder.back()
