"""Legal play fed to the story as sightings: far more of it than could be rendered."""

from collections import Counter
from pathlib import Path

import referee
from models.simulator import HandScript, Move, rehearse
from tests.support.figures.cases import real_case
from tests.support.figures.sightings import Glimpses, Slips
from tests.support.figures.videos import VideoScore
from vision.decode.story import tell_hand

FIRST_SEED = 300_000
# The renderer that is not ours gives about this many faint changes at the wall for each draw.
_SHADOWS = 0.1


def measured_slips(score: VideoScore) -> Slips:
    discards, misread = score.expected["dahai"], score.extra["misread"]
    return Slips(
        missed=(discards - score.right["dahai"] - misread) / discards,
        misread=misread / discards,
        invented=score.extra["dahai"] / discards,
        draw_missed=score.extra["assumed"] / score.expected["tsumo"],
        shadow=_SHADOWS,
    )


def false_alarms(
    records: list[Path], discards: int, slips: Slips, first_seed: int = FIRST_SEED
) -> tuple[Counter[str], list[str]]:
    """Counts of discards and of incidents by certainty, and a line for each incident."""
    book, counts, mistakes = referee.load_rule_book("tenhou"), Counter[str](), []
    seed = first_seed
    while counts["discards"] < discards:
        case = real_case(records, seed, fouls=False)
        script, hand = case.script, case.script.hands[0]
        counts["discards"] += sum(move.type == "dahai" for move in hand.moves)
        if seed % 2:  # A hand is swept away only if another follows.
            opening = Move(type="dahai", actor=hand.dealer, pai="E")
            script.hands.append(HandScript(dealer=hand.dealer, moves=[opening]))
        performance = rehearse(script, seed, case.conditions)
        glimpses = Glimpses(performance, seed, slips)
        log = [*tell_hand(glimpses.at(glimpses.end)), *performance.truth.signals]
        for incident in referee.judge(log, book).incidents:
            counts[incident.certainty] += 1
            mistakes.append(
                f"sightings {seed}: false {incident.certainty} {incident.rule} at {incident.t:.1f}"
            )
        seed += 1
    return counts, mistakes
