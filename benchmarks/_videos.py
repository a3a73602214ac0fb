"""Scores `tenkame judge` against a video's truth."""

import json
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tenkame import judge

_WITHIN_S = 2.0


@dataclass
class VideoScore:
    expected: Counter[str] = field(default_factory=Counter)  # By event type, and "foul".
    right: Counter[str] = field(default_factory=Counter)
    extra: Counter[str] = field(default_factory=Counter)  # By event type, and by certainty.
    sure: int = 0  # Of the fouls found.
    cpu_seconds: float = 0.0
    mistakes: list[str] = field(default_factory=list)

    def add(self, name: str, truth: dict[str, Any], report: dict[str, Any]) -> None:
        types = {"tsumo", "dahai", "reach", "hora", "nukidora"}
        types |= {"chi", "pon", "daiminkan", "ankan", "kakan"}
        events = [e for hand in report["hands"] for e in hand["events"] if e["type"] in types]
        for event in truth["events"]:
            # A drawn tile is concealed, and so is the winning tile of a self-draw.
            named = event["type"] not in ("tsumo", "hora") and "pai" in event
            keys = ["type", "actor", *["pai"] * named, *["target"] * ("target" in event)]
            self._match(name, event["type"], event, events, keys)
        incidents = list(report["incidents"])
        for foul in truth["incidents"]:
            found = self._match(name, "foul", foul, incidents, ["rule", "seat"])
            self.sure += found is not None and found["certainty"] == "sure"
        for extra in events + incidents:
            self.extra[extra.get("certainty") or extra["type"]] += 1
            self.mistakes.append(
                f"{name}: extra {extra.get('rule') or extra['type']} at {extra['t']}"
            )

    def _match(
        self,
        name: str,
        kind: str,
        wanted: dict[str, Any],
        pool: list[dict[str, Any]],
        keys: list[str],
    ) -> dict[str, Any] | None:
        self.expected[kind] += 1
        for found in pool:
            if abs(found["t"] - wanted["t"]) <= _WITHIN_S and all(
                found.get(k) == wanted[k] for k in keys
            ):
                pool.remove(found)
                self.right[kind] += 1
                return found
        self.mistakes.append(f"{name}: missed {wanted}")
        return None


def score_videos(videos: list[Path]) -> VideoScore:
    """Each video has NAME.truth.json and NAME.table.jsonl beside it. No corners are given."""
    score = VideoScore()
    for video in videos:
        truth = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
        rules = "yonma" if truth["players"] == 4 else "tenhou"
        started = time.process_time()
        report = judge(video, rules=rules, table_log=video.with_suffix(".table.jsonl"))
        score.cpu_seconds += time.process_time() - started
        score.add(video.stem, truth, report)
    return score
