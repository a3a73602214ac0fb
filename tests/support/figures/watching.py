"""Watches a video once, and judges it in each of the ways that the figures need."""

import hashlib
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import referee
from hardware import InputError, read_table_log
from referee import Event, HandStart, Signal
from tenkame.video import watch_video
from vision import Watcher

_LIVE_EVERY_S = 0.5
_SAME_INCIDENT_S = 1.0
_JUDGED_BY = ("referee", "models/weights", "vision")


def truth_of(video: Path) -> dict[str, Any]:
    truth: dict[str, Any] = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
    return truth


def watched(video: Path, folder: Path | None = None) -> dict[str, Any]:
    """Reports by name, and what a live table would have shown. Kept in `folder` for this code."""
    if folder is None:
        return _watch(video)
    kept = folder / f"{video.stem}.{_version()}.json"
    if not kept.exists():
        kept.with_suffix(".part").write_text(json.dumps(_watch(video)), encoding="utf-8")
        kept.with_suffix(".part").replace(kept)
    reports: dict[str, Any] = json.loads(kept.read_text(encoding="utf-8"))
    return reports


@cache
def _version() -> str:
    root = Path(__file__).parents[3]
    files = sorted(path for name in _JUDGED_BY for path in (root / name).rglob("*.*"))
    code = (path.read_bytes() for path in files if path.suffix != ".pyc")
    return hashlib.sha256(b"".join(code)).hexdigest()[:10]


def _watch(video: Path) -> dict[str, Any]:
    truth, signals = truth_of(video), read_table_log(video.with_suffix(".table.jsonl"))
    book = referee.load_rule_book(
        truth.get("rules", "yonma" if truth["players"] == 4 else "tenhou")
    )
    live: list[dict[str, Any]] = []
    due = 0.0

    def each_frame(frame: Any, watcher: Watcher) -> None:
        nonlocal due
        if frame.t < due:
            return
        due = frame.t + _LIVE_EVERY_S
        log = _linked(watcher.current(), [s for s in signals if s.when.t <= frame.t])
        for incident in referee.judge(log, book).incidents:
            told = {"rule": incident.rule, "seat": incident.seat, "t": incident.t}
            if not any(same_incident(told, other) for other in live):
                live.append(told | {"shown_at": frame.t, "certainty": incident.certainty})

    try:
        seen = watch_video(video, book, each_frame=each_frame)
    except InputError:  # No table was found, so everything is missed.
        seen = []
    linked = _linked(seen, signals)
    logs = {"link": linked, "no link": seen, "round given": _placed(linked, truth.get("hands", []))}
    return {name: referee.judge(log, book).to_json() for name, log in logs.items()} | {"live": live}


def same_incident(a: dict[str, Any], b: dict[str, Any]) -> bool:
    return (a["rule"], a["seat"]) == (b["rule"], b["seat"]) and abs(
        a["t"] - b["t"]
    ) <= _SAME_INCIDENT_S


def _linked(seen: list[Event], signals: list[Signal]) -> list[Event]:
    return [*(event for event in seen if not isinstance(event, Signal)), *signals]


def _placed(log: list[Event], hands: list[dict[str, Any]]) -> list[Event]:
    """With the round and the counters, which no camera sees."""
    starts = [event for event in log if isinstance(event, HandStart)]
    placed = {
        id(start): replace(
            start, bakaze=hand["bakaze"], honba=hand["honba"], kyotaku=hand["kyotaku"]
        )
        for start, hand in zip(starts, hands, strict=False)
    }
    return [placed.get(id(event), event) for event in log]
