"""A concealed tile that fell face up, and was stood up again."""

from referee import DOUBTFUL, FLOWER, UNREAD, Draw, Event, TileExposed, kind_of
from vision.decode.rivers import RiverTile
from vision.perceive.tracks import Track, spot

_HAND_MM = (165, 245)  # To either side of its player, and from the middle at the least.
_CLEARLY = 0.9
_PLAYED_WITHIN_S = 8.0


def exposures(
    seat: int, unexplained: list[Track], discards: list[RiverTile], turns: list[Event]
) -> list[Event]:
    """Faces that lay a while where the hand stands, and went back into it as play went on."""
    events: dict[str, Event] = {}
    melded = [e.when.t for e in turns if e.seats_named == {seat} and not isinstance(e, Draw)]
    for track in unexplained:
        right, near, _, _ = track.path[0][1].seen_by[seat]
        at_hand = abs(right) < _HAND_MM[0] and near > _HAND_MM[1]
        # Fingers, and the tops of standing tiles, pass for a white dragon.
        read = track.name not in (UNREAD, FLOWER, "P") and track.confidence * track.share > _CLEARLY
        in_play = discards[0].came < track.first_seen < track.went < discards[-1].came
        if not (at_hand and read and in_play):
            continue
        played = any(_was_played(track, tile, seat) for tile in discards) or any(
            track.first_seen < t < track.went + _PLAYED_WITHIN_S for t in melded
        )
        if not played:
            events[kind_of(track.name)] = TileExposed(
                when=track.turned_up,
                place=spot(track.path[0][1].place),
                actor=seat,
                pai=track.name,
                confidence=DOUBTFUL,
            )
    return list(events.values())


def _was_played(track: Track, tile: RiverTile, seat: int) -> bool:
    """It was put down on its way to the river, or shown for a call."""
    if tile.seat == seat:
        same = kind_of(tile.name) == kind_of(track.name)
        return same and track.first_seen < tile.came < track.went + _PLAYED_WITHIN_S
    return tile.came < track.first_seen and (
        track.first_seen - _PLAYED_WITHIN_S < tile.track.went < track.went + _PLAYED_WITHIN_S
        and tile.called_by in (seat, None)
    )
