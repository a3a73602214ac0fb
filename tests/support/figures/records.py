"""Scores the referee against real games."""

import csv
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import referee
import tenkame
from referee import Event
from tests.support.figures.planting import PLANTERS, as_filmed, plant

_OTHER_RULES = ("special lobby", "mahjong soul")


@dataclass
class RecordScore:
    counts: Counter[str] = field(default_factory=Counter)
    mistakes: list[str] = field(default_factory=list)
    cpu_seconds: float = 0.0

    def check(self, what: str, right: bool, where: str) -> None:
        self.counts[what] += 1
        self.counts[f"{what}, right"] += right
        if not right:
            self.mistakes.append(f"{where}: {what}")


def tenhou_files(logs: Path) -> list[Path]:
    """The records that were played under Tenhou's usual rules."""
    with (logs / "index.tsv").open(encoding="utf-8") as index:
        rows = csv.DictReader(index, delimiter="\t")
        return [logs / row["file"] for row in rows if not row["note"].startswith(_OTHER_RULES)]


def adds_up(report: dict[str, Any]) -> bool:
    """Whether each game's totals are the sum of its rows, with every payment and no new points."""
    for game in report["games"]:
        start, *later = rows = game["rows"]
        points = [sum(row["points"][seat] for row in rows) for seat in range(4)]
        chips = [sum(row["chips"][seat] for row in rows) for seat in range(4)]
        totals = (points, sum(row["pot"] for row in rows), chips)
        if totals != (game["scores"], game["pot"], game["shop_points"]):
            return False
        if start["cause"] != "start" or any(sum(row["points"]) + row["pot"] for row in later):
            return False
    rows = [row for game in report["games"] for row in game["rows"]]
    return all(
        [paid - put for paid, put in zip(hand["deltas"], hand["result"]["deposits"], strict=True)]
        == [sum(row["points"][seat] for row in rows if row["hand"] == number) for seat in range(4)]
        for number, hand in enumerate(report["hands"])
        if hand["deltas"]
    )


def score_records(files: list[Path]) -> RecordScore:
    score = RecordScore()
    twins: dict[str, list[Any]] = defaultdict(list)
    for path in files:
        started = time.process_time()
        report = tenkame.judge(path, rules="tenhou")
        score.cpu_seconds += time.process_time() - started
        for number, hand in enumerate(report["hands"]):
            where = f"{path.parent.name}/{path.name} hand {number}"
            score.check("deltas", hand["deltas"] == hand["recorded_deltas"], where)
            score.check("no incident", all(i["hand"] != number for i in report["incidents"]), where)
        score.check("adds up", adds_up(report), path.name)
        twins[path.stem].append(hash(str([hand["events"] for hand in report["hands"]])))
    for stem, versions in twins.items():
        if len(versions) > 1:
            score.check("twins", len(set(versions)) == 1, stem)
    return score


def real_hands(files: list[Path]) -> list[tuple[str, list[Event], list[int] | None]]:
    """Each distinct hand's place, events and deltas."""
    rules = referee.load_rule_book("tenhou")
    return [
        (f"{path.name} hand {hand.number}", hand.events, hand.result.deltas)
        for path in {path.stem: path for path in files}.values()
        for hand in referee.judge(referee.read_record(path.read_bytes()).events, rules).hands
    ]


def score_altered(files: list[Path], planted_each: int, filmed_every: int = 1) -> RecordScore:
    score, hands = RecordScore(), real_hands(files)
    books = {name: referee.load_rule_book(name) for name in referee.SHIPPED_BOOKS}
    for where, events, deltas in hands[::filmed_every]:
        filmed = referee.judge(as_filmed(events), books["tenhou"])
        score.check("filmed: no incident", not filmed.incidents, where)
        score.check("filmed: deltas", filmed.hands[0].result.deltas == deltas, where)
    for rule, (_, book, players) in PLANTERS.items():
        rng = Random(rule)
        for where, events, _deltas in rng.sample(hands, len(hands)):
            if score.counts[rule] == planted_each:
                break
            if players in (None, int(where[0])) and (planted := plant(rule, events, rng)):
                found = referee.judge(planted[1], books[book]).incidents
                score.check(rule, (rule, planted[0]) in [(i.rule, i.seat) for i in found], where)
    return score
