"""Short films with the rarer fouls planted, among players who regroup their tiles."""

from random import Random

from models.simulator import HandScript, Move, Script
from referee import FLOWER, KINDS, parse_tiles
from tests.support.figures.cases import Case, filming

_WINNING = ("234678p34599s22z", "123456p56799s22z", "345789p23499s22z")
_WAITS = ("9s", "S")


class _Writer:
    def __init__(self, rng: Random, seats: list[int]) -> None:
        self.rng, self.seats = rng, seats
        self.moves: list[Move] = []
        unused = (*_WAITS, *KINDS[1:8]) if len(seats) == 3 else ()
        kinds = [kind for kind in KINDS if kind not in unused]
        self._tiles = rng.sample(kinds, len(kinds)) * 2

    def add(self, kind: str, seat: int, **details: object) -> None:
        self.moves.append(Move.model_validate({"type": kind, "actor": seat, **details}))

    def tile(self) -> str:
        return self._tiles.pop()

    def turn(self, seat: int, draws: int = 1, **details: object) -> None:
        for _ in range(draws):
            self.add("tsumo", seat)
        self.add("dahai", seat, **{"pai": self.tile(), **details})

    def go_round(self, without: int | None = None) -> None:
        for seat in self.seats:
            self.turn(seat, int(seat != without))

    def bad_call(self, seat: int, rule: str) -> None:
        """A pon of the last discard, with a wrong tile in it or with its twin discarded next."""
        called = self.moves[-1].pai
        other = self.tile() if rule == "invalid-meld" else called
        self.add("pon", seat, consumed=[called, other], foul=rule if other != called else None)
        self.turn(seat, 0, **{"pai": called, "foul": rule} if other == called else {})


def mishap_case(seed: int, players: int) -> Case:
    """Judged under `yonma` with four players, and `sanma` with three."""
    rng = Random(seed)
    seats = sorted(rng.sample(range(4), players))
    first = rng.randrange(players)
    writer = _Writer(rng, seats[first:] + seats[:first])
    hands = _with_four(writer) if players == 4 else _with_three(writer)
    case = filming(rng, Script(seats=seats, hands=hands))
    case.conditions -= {"blackout", "wiping"}
    case.rules = "yonma" if players == 4 else "sanma"
    return case


def _with_four(writer: _Writer) -> list[HandScript]:
    rng, (a, b, c, d) = writer.rng, writer.seats
    for seat in rng.sample(writer.seats, 3):
        writer.add("push", seat)
    writer.go_round(without=a)
    for seat in rng.sample(writer.seats, 2):
        writer.add("regroup", seat)
    writer.turn(a, rng.choice([0, 2]), foul="tile-count")
    writer.turn(b)
    writer.bad_call(c, "swap-call")
    writer.turn(d)
    writer.add("expose", rng.choice([b, d]), pai=writer.tile())
    writer.turn(a)
    writer.turn(b, riichi=True)
    writer.add("withdraw", b)
    writer.turn(c)
    writer.bad_call(d, "invalid-meld")
    writer.go_round()
    writer.add("collapse", rng.choice(writer.seats))
    return [HandScript(dealer=a, moves=writer.moves)]


def _with_three(writer: _Writer) -> list[HandScript]:
    rng, (a, b, c) = writer.rng, writer.seats
    writer.go_round(without=a)
    writer.add("regroup", rng.choice(writer.seats))
    writer.turn(a, pai=FLOWER, foul="flower-discard")
    writer.turn(b, riichi=True)
    writer.turn(c)
    writer.turn(a)
    *tiles, pair = parse_tiles(rng.choice(_WINNING))
    writer.add("tsumo", b)
    writer.add("hora", b, tiles=[*tiles, pair], pai=pair, foul="ura-not-shown")
    writer.add("press", b)
    # A hand is swept away only if another follows.
    following = HandScript(dealer=b, moves=[Move(type="dahai", actor=b, pai="E")])
    return [HandScript(dealer=a, moves=writer.moves), following]
