"""What a conversion lost, found by comparing its source with the new file as it reads back."""

from collections.abc import Iterator

import numpy as np

from dreambox.formats.pictures.picture import LATER_LEVELS, Picture

_STRIP = 64  # rows compared at a time, to bound memory


def losses(source: Picture, result: Picture) -> list[str]:
    """Each is a phrase that can follow "lost"."""
    found = [*source.unread, *_timing(source, result)]
    if result.levels < source.levels:
        found.append(LATER_LEVELS)
    if (result.width, result.height) != (source.width, source.height):
        found.append(f"the size: {source.width}x{source.height} became {result.width}x{result.height}")
    # A bundle only adds columns on the right; any other change of size leaves nothing to compare.
    if result.height == source.height and result.width >= source.width:
        found += _pixels(source, result)
    return found


def _timing(source: Picture, result: Picture) -> Iterator[str]:
    before, after = len(source.frames), len(result.frames)
    if after != before:
        how = "equal neighbours were merged" if after < before else "longer ones are repeated"
        yield f"the frame count: {before} became {after}, as {how}"
    if 1 in (before, after) or not source.fps:
        return
    if not result.fps:
        yield f"the frame rate ({source.fps:.4g} a second)"
    elif after == before and source.delays and not result.delays:
        yield f"the uneven timing: it now plays at {result.fps:.4g} frames a second"
    elif abs(sum(result.durations) / sum(source.durations) - 1) > 0.001:
        rate = before / sum(result.durations)
        yield f"the exact frame rate: {source.fps:.4g} a second became {rate:.4g}"


def _counterparts(source: Picture, result: Picture) -> list[int]:
    """For each of the source's frames, the result's frame that shows in the middle of its time."""
    if len(source.frames) == len(result.frames):
        return list(range(len(source.frames)))
    durations = np.array(source.durations)
    middles = (durations.cumsum() - durations / 2) / durations.sum()
    ends = np.cumsum(result.durations)
    return list(map(int, np.searchsorted(ends / ends[-1], middles)))


def _pixels(source: Picture, result: Picture) -> Iterator[str]:
    color = alpha = hidden = 0
    for frame, counterpart in enumerate(_counterparts(source, result)):
        for level in range(min(source.levels, result.levels)):
            old, new = source.rgba(frame, level), result.rgba(counterpart, level)
            for top in range(0, len(old), _STRIP):
                before, after = old[top : top + _STRIP], new[top : top + _STRIP, : old.shape[1]]
                error = np.maximum(before, after) - np.minimum(before, after)
                if error.any():
                    worst = np.maximum(np.maximum(error[..., 0], error[..., 1]), error[..., 2])
                    seen = (before[..., 3] > 0) & (after[..., 3] > 0)
                    color = max(color, int((worst * seen).max()))
                    hidden = max(hidden, int((worst * (before[..., 3] == 0)).max()))
                    alpha = max(alpha, int(error[..., 3].max()))
    if color:
        yield f"colour precision: a channel is off by up to {color} of 255"
    if alpha:
        yield f"transparency: alpha is off by up to {alpha} of 255"
    if hidden > color:
        yield "the colour of fully transparent pixels"
