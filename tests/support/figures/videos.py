"""Scores what was made of a video against its truth."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.support.figures.watching import (
    FULL_EFFORT,
    Effort,
    deadline,
    same_incident,
    truth_of,
    watched,
)

Json = dict[str, Any]

CALLS = ("chi", "pon", "daiminkan", "ankan", "kakan")
_MOVES = (*CALLS, "tsumo", "dahai", "reach", "hora", "nukidora")
_WITHIN_S = 2.0
# A noten riichi is dated by the first hand that opens, and an unpushed wall has no one moment.
_LOOSELY_DATED_S = {"noten-riichi": 8.0, "wall-manners": 60.0}
_LEAST_EARLY_S = 0.5
_TURNS_TO_RECOVER = 2


@dataclass
class VideoScore:
    expected: Counter[str] = field(default_factory=Counter)  # By event type, rule, and "foul".
    right: Counter[str] = field(default_factory=Counter)
    extra: Counter[str] = field(default_factory=Counter)  # By event type, and by certainty.
    sure: Counter[str] = field(default_factory=Counter)  # Of the fouls found, by rule.
    mistakes: list[str] = field(default_factory=list)
    # Every move that was reported: its type, the chance given that it is right, and whether it is.
    claims: list[tuple[str, float, bool]] = field(default_factory=list)

    def add(self, name: str, truth: Json, report: Json) -> None:
        self._add_moves(name, truth, report)
        self._add_fouls(name, truth, report["incidents"])

    def _check(self, kind: str, right: bool, mistake: str) -> None:
        self.expected[kind] += 1
        self.right[kind] += right
        self.mistakes += [] if right else [mistake]

    def _claim(self, event: Json, right: bool) -> None:
        chance = event.get("confidence", 1.0)
        if event["type"] not in ("tsumo", "hora"):
            chance *= event.get("reading", 1.0)
        self.claims.append((event["type"], chance, right))

    def _add_moves(self, name: str, truth: Json, report: Json) -> None:
        pool = [e for hand in report["hands"] for e in hand["events"] if e["type"] in _MOVES]
        last_discard, in_place = -1.0, {}
        for event in (event for event in truth["events"] if event["type"] in _MOVES):
            # A drawn tile is concealed, and so is the winning tile of a self-draw.
            named = event["type"] not in ("tsumo", "hora")
            keys = ["type", "actor", "target", *["pai", "consumed"] * named]
            near = [e for e in pool if _agree(e, event, keys[:2]) and _in_time(e, event, truth)]
            near.sort(key=lambda e: abs(e["t"] - event["t"]))
            found = next((e for e in near if _agree(e, event, keys)), None)
            if event["type"] == "dahai":
                found = found if found and found["t"] >= last_discard else None
                last_discard = found["t"] if found else last_discard
                in_place[event["t"]] = bool(found and _agree(found, event, ["row", "column"]))
                self.extra["misread"] += bool(near and not found)
            if event["type"] == "tsumo":
                self.extra["assumed"] += not found or found["confidence"] <= 0.5
            self._check(event["type"], found is not None, f"{name}: missed {event}")
            if found or near:
                pool.remove(found or near[0])
                self._claim(found or near[0], found is not None)
        for extra in pool:
            self.extra[extra["type"]] += 1
            self._claim(extra, False)
            self.mistakes.append(f"{name}: extra {extra['type']} at {extra['t']}")
        for _, end in truth.get("blind", []):
            later = [right for t, right in in_place.items() if t > end][_TURNS_TO_RECOVER:]
            if later:  # One go-round shows every river.
                self._check("blackout", all(later[:4]), f"{name}: rivers wrong after the blackout")

    def _add_fouls(self, name: str, truth: Json, incidents: list[Json]) -> None:
        pool = list(incidents)
        for foul in truth["incidents"]:
            within = _LOOSELY_DATED_S.get(foul["rule"], _WITHIN_S)
            near = [
                i for i in pool if i["rule"] == foul["rule"] and abs(i["t"] - foul["t"]) <= within
            ]
            found = next((i for i in near if i["seat"] in (foul["seat"], None)), None)
            pool = [incident for incident in pool if incident is not found]
            if _is_blind(foul["t"], truth) or foul.get("early", 1) < _LEAST_EARLY_S:
                continue
            right = found is not None and found["seat"] == foul["seat"]
            self._check(
                foul["rule"], right, f"{name}: missed {foul}{', but for its seat' * bool(found)}"
            )
            self.expected["foul"] += 1
            self.right["foul"] += right
            self.sure[foul["rule"]] += bool(found and right and found["certainty"] == "sure")
        for extra in pool:
            self.extra[extra["certainty"]] += 1
            self.mistakes.append(
                f"{name}: false {extra['certainty']} {extra['rule']} at {extra['t']}"
            )

    def add_scores(self, name: str, truth: Json, report: Json, kind: str = "score") -> None:
        """A hand is paid if it is told as one hand, with its true deltas and no open question."""
        for number, hand in enumerate(truth.get("hands", [])):
            if hand["deltas"] is None:
                continue
            parts = [told for told in report["hands"] if _has_play_in(told, hand)]
            questions = [part["result"]["question"] for part in parts]
            asked = [need for question in questions if question for need in question["needs"]]
            paid = [p["deltas"] for p in parts if p["deltas"] and not p["result"]["question"]]
            right = len(parts) == 1 and paid == [hand["deltas"]]
            told = f"told in {len(parts)} parts, paying {paid} and asking {asked}"
            self._check(kind, right, f"{name}: {kind} {number} {told}, for {hand['deltas']}")
            self.extra[kind] += any(deltas != hand["deltas"] for deltas in paid)
            self.extra[f"{kind} asked"] += bool(asked)

    def add_live(self, name: str, truth: Json, reports: Json) -> None:
        final = reports["link"]["incidents"]
        for shown in reports["live"]:
            if not any(same_incident(shown, incident) for incident in final):
                self.extra["withdrawn"] += 1
                self.mistakes.append(f"{name}: shown live and then withdrawn: {shown}")
        for incident in final:
            on_time = any(
                same_incident(shown, incident) and shown["shown_at"] <= deadline(incident, truth)
                for shown in reports["live"]
            )
            self._check(
                "live", on_time, f"{name}: shown late: {incident['rule']} at {incident['t']}"
            )


def _has_play_in(told: Json, hand: Json) -> bool:
    """Whether it has a discard in the true hand, or a hand laid open before any discard."""
    plays = (e["t"] for e in told["events"] if e["type"] in ("dahai", "show"))
    return any(hand["start"] < t < hand["end"] for t in plays)


def _agree(a: Json, b: Json, keys: list[str]) -> bool:
    def value(event: Json, key: str) -> object:
        return sorted(event.get(key, [])) if key == "consumed" else event.get(key)

    return all(value(a, key) == value(b, key) for key in keys if key in b)


def _is_blind(t: float, truth: Json) -> bool:
    return any(start - _WITHIN_S < t < end + _WITHIN_S for start, end in truth.get("blind", []))


def _in_time(found: Json, event: Json, truth: Json) -> bool:
    both_blind = _is_blind(event["t"], truth) and _is_blind(found["t"], truth)
    return both_blind or abs(found["t"] - event["t"]) <= _WITHIN_S


def score_videos(
    videos: list[Path], way: str = "link", cache: Path | None = None, effort: Effort = FULL_EFFORT
) -> VideoScore:
    """Each video has NAME.truth.json and NAME.table.jsonl beside it. No corners are given."""
    score = VideoScore()
    for video in videos:
        truth, reports = truth_of(video), watched(video, cache, effort)
        score.add(video.stem, truth, reports[way])
        score.add_scores(video.stem, truth, reports[way])
        if way == "link":
            score.add_scores(video.stem, truth, reports["standings given"], "lone score")
            score.add_live(video.stem, truth, reports)
    return score
