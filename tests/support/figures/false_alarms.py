"""Legal play fed to the decoder as observations: far more of it than could be rendered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from random import Random

import referee
from models.simulator import HandScript, Move, Performance, rehearse
from tests.support.figures.cases import Case, habits, real_case
from tests.support.figures.sightings import Glimpses, Slips
from vision.decode.story import decode_hand

FIRST_SEED = 300_000
_MOVES = ("dahai", "chi", "pon", "daiminkan", "ankan", "kakan", "nukidora")
_TURNS_TO_RECOVER = 2


def legal_hands(records: list[Path], first_seed: int) -> Iterator[tuple[int, Case, Performance]]:
    """Real hands, played with the habits of regulars. Every other one is swept away."""
    for seed in count(first_seed):
        case = real_case(records, seed, fouls=False)
        case.conditions |= habits(Random(seed))
        if seed % 2:  # A hand is swept away only if another follows.
            dealer = case.script.hands[0].dealer
            opening = Move(type="dahai", actor=dealer, pai="E")
            case.script.hands.append(HandScript(dealer=dealer, moves=[opening]))
        yield seed, case, rehearse(case.script, seed, case.conditions - {"blackout"})


def judged(case: Case, performance: Performance, glimpses: Glimpses, now: float):
    """The first hand as it stood at `now`, with its round and counters given."""
    book, given = referee.load_rule_book("tenhou"), case.hands[0]
    told = decode_hand(glimpses.log.as_of(now), book)
    standing = {key: given[key] for key in ("bakaze", "honba", "kyotaku")}
    told[:1] = [replace(start, **standing) for start in told[:1]]
    return referee.judge([*told, *(x for x in performance.truth.signals if x.when.t <= now)], book)


def false_alarms(
    records: list[Path], discards: int, slips: Slips, first_seed: int = FIRST_SEED
) -> tuple[Counter[str], list[str]]:
    """Counts of discards, incidents by certainty and hands by payment, and each mistake."""
    counts, mistakes = Counter[str](), []
    for seed, case, performance in legal_hands(records, first_seed):
        if counts["discards"] >= discards:
            break
        counts["discards"] += sum(move.type == "dahai" for move in case.script.hands[0].moves)
        glimpses = Glimpses(performance, seed, slips)
        judgement = judged(case, performance, glimpses, glimpses.end)
        for incident in judgement.incidents:
            counts[incident.certainty] += 1
            mistakes.append(
                f"sightings {seed}: false {incident.certainty} {incident.rule} at {incident.t:.1f}"
            )
        paid = judgement.hands[0].result.deltas if judgement.hands else None
        right = paid == case.hands[0]["deltas"]
        counts.update(["hands", "asked" if paid is None else "paid" if right else "paid wrongly"])
        if paid and not right:
            mistakes.append(f"sightings {seed}: paid {paid} for {case.hands[0]['deltas']}")
    return counts, mistakes


def recoveries(
    records: list[Path], hands: int, first_seed: int = FIRST_SEED
) -> tuple[Counter[str], list[str]]:
    """Delete every observation of one move, and count the hands that are right two turns later."""
    counts, mistakes = Counter[str](), []
    for seed, case, performance in islice(legal_hands(records, first_seed), hands):
        end = performance.truth.hands[0][1]
        events = sorted((e for e in performance.truth.events if e["t"] < end), key=lambda e: e["t"])
        moves = [event for event in events if event["type"] in _MOVES]
        if not (candidates := [e for e in events if e["type"] in (*_MOVES, "tsumo")]):
            continue
        deleted = Random(seed).choice(candidates)
        glimpses = Glimpses(performance, seed, Slips(), deleted)
        judgement = judged(case, performance, glimpses, glimpses.end)
        later = [e["t"] for e in moves if e["type"] == "dahai" and e["t"] > deleted["t"]]
        since = min(later[_TURNS_TO_RECOVER - 1 :], default=end) + 0.4
        told = [e.to_json() for hand in judgement.hands for e in hand.events if e.type in _MOVES]
        wanted = _plays([event for event in moves if event["t"] > since])
        right = _plays(told)[len(told) - len(wanted) :] == wanted and not judgement.incidents
        counts.update(hands=1, right=right)
        if not right:
            mistakes.append(f"sightings {seed}: not right again after {deleted}")
    return counts, mistakes


def _plays(events) -> list[tuple]:
    return [(event["type"], event["actor"], event.get("pai")) for event in events]
