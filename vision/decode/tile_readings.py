"""Reads tiles that ought to make something, and prefers the reading in which they do."""

from collections.abc import Callable, Sequence

from referee import KINDS, kind_of
from vision.perceive.tracks import Track

Test = Callable[[Sequence[str]], bool]

_CREDIBLE_SHARE = 0.02  # Of its votes, for another name to be believed.
_CONCEIVABLE_SHARE = 0.004  # For it to excuse a player.
_CLEAR_SHARE = 0.9
_CLEARLY_A_TILE = 0.7


def is_play(names: Sequence[str]) -> bool:
    """Whether all are tiles that a hand is made of."""
    return all(kind_of(name) in KINDS for name in names)


def read_as(
    tracks: Sequence[Track], test: Test, least: float = _CREDIBLE_SHARE
) -> list[str] | None:
    """The likeliest names that pass the test, with at most one tile's best name overruled."""
    names = [track.likeliest for track in tracks]
    if is_play(names) and test(names):
        return names
    others = [
        (share, i, name) for i, k in enumerate(tracks) for name, share in k.other_names(least)
    ]
    for _, index, name in sorted(others, reverse=True):
        changed = [*names[:index], name, *names[index + 1 :]]
        if is_play(changed) and test(changed):
            return changed
    return None


def clearly_not(tracks: Sequence[Track], test: Test) -> bool:
    """Whether every tile was read well, and no second-best name would pass the test either."""
    clear = all(
        k.looks > 1 and k.share >= _CLEAR_SHARE and k.confidence >= _CLEARLY_A_TILE for k in tracks
    )
    names = [track.likeliest for track in tracks]
    return clear and is_play(names) and read_as(tracks, test, _CONCEIVABLE_SHARE) is None
