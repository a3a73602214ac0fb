"""Scripts from game records, so that the play, the hands laid open and their scores are real."""

from collections.abc import Sequence

import numpy as np

from models.simulator.script import HandScript, Move, Outcome
from referee import (
    UNREAD,
    AddedKan,
    Call,
    ClosedKan,
    Discard,
    Draw,
    DrawnHand,
    Hand,
    Indicator,
    Riichi,
    SetAside,
    Win,
    in_order,
)


def replay(hand: Hand, seats: Sequence[int], seed: int) -> HandScript:
    """A script that replays one judged hand of a record, with its players at `seats`.

    The seed adds hovering and tidying. Raises ValueError if the record does not give every tile.
    """
    start, rng = hand.start, np.random.default_rng([seed, 4])
    if start.tehais is None or start.oya is None or start.dora_marker is None:
        raise ValueError("the record does not give the hands as dealt")
    held = [list(tiles) for tiles in start.tehais]
    indicators, moves = [start.dora_marker], []
    riichi, holder, dealt = False, None, False

    def add(kind: str, actor: int, giving: Sequence[str] = (), **details: object) -> None:
        for tile in giving:
            if tile not in held[actor]:
                raise ValueError(f"seat {actor} plays a {tile} that it does not hold")
            held[actor].remove(tile)
        moves.append(Move.model_validate({"type": kind, "actor": seats[actor], **details}))

    for event in hand.events:
        match event:
            case Draw(actor=actor, pai=pai):
                if pai == UNREAD:
                    raise ValueError("the record does not give the tiles drawn")
                held[actor].append(pai)
                if dealt:
                    add("tsumo", actor, hover=bool(rng.random() < 0.1))
                    if len(moves) > 8 and rng.random() < 0.04:
                        add("tidy", (actor + 1) % len(seats))
                holder, dealt = actor, True
            case Riichi():
                riichi = True
            case Discard(actor=actor, pai=pai):
                add("dahai", actor, [pai], pai=pai, riichi=riichi)
                riichi, holder = False, None
            case Call() | ClosedKan():
                add(event.type, event.actor, event.consumed, consumed=event.consumed)
            case AddedKan() | SetAside():
                add(event.type, event.actor, [event.pai], pai=event.pai)
            case Indicator():
                indicators.append(event.dora_marker)
            case Win(actor=actor, target=target):
                tiles = in_order(held[actor][: -1 if actor == target else None])
                ura = event.ura_markers or ()
                add("hora", actor, tiles=tiles, pai=event.pai, ura=ura, target=seats[target])
            case DrawnHand():
                nine_terminals = [holder] if holder is not None else []
                for actor in hand.result.tenpai or nine_terminals:
                    add("show", actor, tiles=in_order(held[actor]))
    add("press", int(rng.integers(len(seats))))
    return HandScript(
        dealer=seats[start.oya],
        indicators=indicators,
        moves=moves,
        played_out=True,
        concealed={seat: list(in_order(tiles)) for seat, tiles in zip(seats, held, strict=True)},
        outcome=_outcome(hand, seats),
    )


def _outcome(hand: Hand, seats: Sequence[int]) -> Outcome:
    def by_side(points: Sequence[int] | None) -> list[int] | None:
        seated = dict(zip(seats, points or (), strict=False))
        return [seated.get(side, 0) for side in range(4)] if seated else None

    won = any(isinstance(event, Win) for event in hand.events)
    return Outcome.model_validate(
        {key: getattr(hand.start, key) for key in ("bakaze", "kyoku", "honba", "kyotaku")}
        | {
            "scores": by_side(hand.start.scores),
            "result": "hora" if won else "ryukyoku",
            "deltas": by_side(hand.result.deltas),
        }
    )
