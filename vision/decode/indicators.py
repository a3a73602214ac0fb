"""The tiles turned face up on the dead wall, and the ura indicators taken from under them."""

from collections import Counter

from referee import KINDS, UNREAD, Event, Indicator, When, dora_after, kind_of
from vision.decode.scene import Scene
from vision.decode.search import Story
from vision.decode.shown import Opening
from vision.decode.tiles import Tile

_NEXT_STACK_MM, _PARTED_MM = 45, 90  # To the next indicator; the same if the wall was parted there.
_URA_WITHIN_MM = 75
_URA_WITHIN_S = 15.0
_TURNING_S = 3.0
_FAR_LIKELIER = 15
_FAINT = 0.6
# A sweep removes this many stacks, more than the dead wall has, in this time.
_SWEPT_STACKS, _SWEEPING_S = 8, 2.5


class DeadWall:
    def __init__(
        self,
        scene: Scene,
        story: Story,
        played: set[Tile],
        kans: list[float],
        ended: tuple[float, float],
    ) -> None:
        """`played` are the faces that the story explains otherwise.

        `ended` is when the last discard landed, and when play stopped.
        """
        self._scene, self._kans, (last_discard, end) = scene, kans, ended
        self._players, self._hands = len(story.seats), story.ending.winning_hands
        self._faces = [tile for tile in scene.faces if tile not in played and not tile.is_back]
        # A wall may be pushed about, so use only the faces that were still there after the last
        # discard. If none was, the indicator may have gone under a hand in the second half of play.
        stayed = any(
            k in scene.on_wall and k.came < end and k.went > last_discard for k in self._faces
        )
        until = (
            last_discard if stayed or not story.turns else (story.turns[0].clock + last_discard) / 2
        )
        faces = [k for k in self._faces if k.went > until and k.came < end + _TURNING_S]
        # Faces that are faint or seen only once sort last, as they are probably reflections.
        faces.sort(key=lambda tile: (tile.looks < 2, tile.clarity < _FAINT, tile.came, -tile.looks))
        self._turned = [tile for tile in faces if tile in scene.on_wall and tile.came < end][:1]
        for tile in faces:
            t = tile.first_seen
            gap = min((abs(tile.at(t) - k.at(t)) for k in self._turned), default=0)
            # A clear extra indicator is accepted even without a kan, as the kan may have been
            # missed.
            plain = tile in scene.on_wall and tile.clarity > 0.9 and tile.kind != "P"
            owed = len(self._turned) <= len(kans)
            in_line = any(abs(((tile.at(t) - k.at(t)) / tile.axis).real) < 12 for k in self._turned)
            furthest = _PARTED_MM if tile in scene.on_wall and owed else _NEXT_STACK_MM
            if 12 < gap < furthest and in_line and (owed or (plain and t < last_discard)):
                self._turned.append(tile)

    def events(self, start: float, until: float) -> list[Event]:
        times = [start, *self._kans, *[start] * len(self._turned)]
        return [
            Indicator(
                when=When.at(max(start, min(max(tile.came, since + 0.01), until)) if n else start),
                dora_marker=self._name(tile),
                reading=tile.reading,
                place=tile.spot(),
                id=f"indicator:{n}",
            )
            for n, (tile, since) in enumerate(zip(self._turned, times, strict=False))
        ]

    def turned_after(self, won: float, row: Opening) -> list[Tile]:
        """Faces laid beside the indicators, or carried from there to the winner's hand."""
        end = min(won + _URA_WITHIN_S, self._scene.cleared)
        handled = self._were_handled(won)
        pushed_over = self._scene.crowded - set(self._scene.aside[row.seat])
        return [
            tile
            for tile in self._faces
            # A face on the wall that came long before is an indicator that a hand had hidden.
            if (won - _TURNING_S < tile.came or tile not in self._scene.on_wall)
            and won - 0.5 < tile.first_seen < end
            and tile not in self._turned
            and tile not in pushed_over
            and (
                self._is_beside(tile, won)
                or (handled and any(abs(tile.place - k.place) < _URA_WITHIN_MM for k in row.row))
            )
        ]

    def _swept(self, won: float) -> float:
        """When the sweep began. The walls may go before the rivers, once the console is open."""
        scene = self._scene
        rises = (rise.when.t for rise in scene.hand.rises if rise.when.t > won)
        went = sorted(tile.went for tile in scene.walls if won < tile.went < scene.cleared)
        handfuls = zip(went, went[_SWEPT_STACKS - 1 :], strict=False)
        return min([scene.cleared, *rises, *(a for a, b in handfuls if b < a + _SWEEPING_S)])

    def _were_handled(self, won: float) -> bool:
        hand, end = self._scene.hand, self._swept(won) - 1
        return any(
            tile.went < end
            or any(won < t < end for t in tile.moves)
            or any(
                won < touch.start < end
                and abs(complex(*touch.place) / hand.scale - tile.at(won)) < 45
                for touch in hand.touches
            )
            for tile in self._turned
        )

    def ura(self, won: float, row: Opening) -> tuple[str, ...] | None:
        """The ura indicators, or None unless exactly one face was turned for each indicator."""
        turned = self.turned_after(won, row)
        by_wall = [tile for tile in turned if self._is_beside(tile, won)]
        return self._one_each(by_wall) or self._one_each(turned)

    def _is_beside(self, tile: Tile, t: float) -> bool:
        return any(abs(tile.place - k.at(t)) < _URA_WITHIN_MM for k in self._turned)

    def _one_each(self, beside: list[Tile]) -> tuple[str, ...] | None:
        times = sorted(tile.first_seen for tile in beside)
        for first in times:
            # The first face may be a peek at the wall, so those that soon follow are counted too.
            t = max(t for t in times if t < first + _TURNING_S)
            # Each dora indicator is lifted off its ura and put down nearby, so subtract those.
            lifted = Counter(tile.name for tile in self._turned if tile.went < t)
            lying = Counter(self._name(k) for k in beside if k.lies_at(t))
            names = tuple((lying - lifted).elements())
            if len(names) >= len(self._turned):
                return names if len(names) == len(self._turned) and UNREAD not in names else None
        return None

    def left_alone(self, won: float, row: Opening) -> bool:
        """Whether the indicators lay still until the sweep, with nothing laid beside them."""
        return bool(self._turned) and not (self._were_handled(won) or self.turned_after(won, row))

    def _name(self, tile: Tile) -> str:
        """An indicator's name if it is far likelier than any that pays otherwise, or UNREAD."""
        rivals = (p for kind, p in tile.kinds.items() if self._dora(kind) != self._dora(tile.kind))
        is_clear = tile.reading > max(0.6, _FAR_LIKELIER * max(rivals, default=0))
        return tile.name if is_clear and tile.kind in KINDS else UNREAD

    def _dora(self, indicator: str) -> object:
        """How many each winner holds, or the dora itself where that is not known."""
        dora = dora_after(indicator, self._players)
        if not self._hands or any(UNREAD in hand for hand in self._hands):
            return dora
        return [sum(kind_of(name) == dora for name in hand) for hand in self._hands]
