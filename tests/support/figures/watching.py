"""Perceives a video once, and judges its observation log in each way that the figures need."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import referee
from hardware import InputError, read_table_log
from referee import Discard, Event, HandStart, RuleBook, Signal
from tenkame.standing import Standing
from tenkame.video import watch_video
from vision import Log, read_log, retell_hand, retell_log, write_log

Json = dict[str, Any]

LIVE_WITHIN_S = 2.0
_SAME_INCIDENT_S = 1.0
_ROOT = Path(__file__).parents[3]
# The code that an observation log depends on, and the further code that a report depends on.
_PERCEIVING = (
    "vision/perceive/*.py", "vision/table/*.py", "vision/watcher.py", "vision/observations.py",
    "models/*.py", "models/weights/*",
)  # fmt: skip
_JUDGING = ("referee/**/*.*", "vision/decode/**/*.*", "vision/retell.py", "tests/**/watching.py")


@dataclass(frozen=True)
class Effort:
    old_logs: bool = False  # The newest observation log will do, whatever code made it.
    live_every_s: float = 5.0  # How often to look for incidents that are later withdrawn.


FULL_EFFORT = Effort()


def truth_of(video: Path) -> Json:
    truth: Json = json.loads(video.with_suffix(".truth.json").read_text(encoding="utf-8"))
    return truth


def watched(video: Path, folder: Path | None = None, effort: Effort = FULL_EFFORT) -> Json:
    """Reports with and without the table log, and what a live table would have shown.

    The observation log and the reports are kept in `folder`, for as long as the code that made
    them is unchanged.
    """
    if folder is None:
        with TemporaryDirectory() as temporary:
            return watched(video, Path(temporary), effort)
    log = observed(video, folder, effort.old_logs)
    kept = log.with_suffix(f".{_version(_JUDGING)}.{effort.live_every_s:g}.json")
    if not kept.exists():
        made = _reports(video, read_log(log.read_bytes()), effort.live_every_s)
        _keep(kept, json.dumps(made).encode())
    reports: Json = json.loads(kept.read_bytes())
    return reports


def observed(video: Path, folder: Path, old_logs: bool = False) -> Path:
    """The video's observation log, made now if the folder has none."""
    log = folder / f"{video.stem}.{_version(_PERCEIVING)}.observations.gz"
    if old_logs and not log.exists():
        logs = folder.glob(f"{video.stem}.*.observations.gz")
        log = max(logs, key=lambda path: path.stat().st_mtime, default=log)
    if not log.exists():
        _keep(log, _observe(video, folder))
    return log


def _keep(path: Path, data: bytes) -> None:
    """Write a file atomically, so that a stopped run leaves no half-written one."""
    path.with_suffix(".part").write_bytes(data)
    path.with_suffix(".part").replace(path)


@cache
def _version(patterns: tuple[str, ...]) -> str:
    files = sorted(path for pattern in patterns for path in _ROOT.glob(pattern))
    code = (path.read_bytes() for path in files if path.suffix != ".pyc" and path.is_file())
    return hashlib.sha256(b"".join(code)).hexdigest()[:10]


def _book(truth: Json) -> RuleBook:
    """The rule book for a film: Tenhou's for a whole game, and a parlour's for a single hand."""
    is_shops = truth["players"] == 4 and "hands" not in truth
    return referee.load_rule_book(truth.get("rules", "yonma" if is_shops else "tenhou"))


def _observe(video: Path, folder: Path) -> bytes:
    with TemporaryDirectory(dir=folder) as temporary, suppress(InputError):
        log = Path(temporary) / "log.gz"
        watch_video(video, _book(truth_of(video)), observations=log)
        return log.read_bytes()
    return write_log(Log(hands=()), compressed=True)  # No table was found, so all is missed.


def _reports(video: Path, log: Log, live_every_s: float) -> Json:
    truth, signals = truth_of(video), read_table_log(video.with_suffix(".table.jsonl"))
    book = _book(truth)
    seen = retell_log(log, book)
    linked = _report(_linked(seen, signals), book, truth)
    return {
        "link": linked,
        "standings given": _report(_with_standings(_linked(seen, signals), truth), book, truth),
        "no link": _report(seen, book, truth),
        "live": list(_live(log, signals, book, truth, linked["incidents"], live_every_s)),
    }


def _with_standings(events: list[Event], truth: Json) -> list[Event]:
    """As if staff had answered each earlier hand's question, so that one miss costs one hand."""
    discards = [event.when.t for event in events if isinstance(event, Discard)]

    def given(start: HandStart) -> HandStart:
        first = min((t for t in discards if t >= start.when.t), default=-1)
        for hand in truth.get("hands", []):
            if hand["start"] < first < hand["end"]:
                # Stating the hand's number would also state its dealer, who may be unknown.
                keys = ("bakaze", "honba", "kyotaku", *(() if start.oya is None else ("kyoku",)))
                return replace(start, **{key: hand[key] for key in keys})
        return start

    return [given(event) if isinstance(event, HandStart) else event for event in events]


def _report(events: list[Event], book: RuleBook, truth: Json) -> Json:
    """As `tenkame judge --json`, with `--standing` for a film of a game, and exact confidences."""
    first, start = truth.get("hands", [{}])[0], None
    if first.get("kyoku"):
        standing = Standing.parse(
            f"{first['bakaze']}{first['kyoku']}", first["honba"], first["kyotaku"]
        )
        start = standing.position(events, book) if standing else None
    judgement = referee.judge(events, book, start)
    report = judgement.to_json()
    for told, hand in zip(report["hands"], judgement.hands, strict=True):
        told["events"] = [
            event.to_json() | {"confidence": event.confidence, "reading": event.reading}
            for event in hand.events
        ]
    return report


def deadline(incident: Json, truth: Json) -> float:
    """When a live table must show it. An early draw is no foul until the discard has landed."""
    t: float = incident["t"]
    if incident["rule"] == "premature-draw":
        t = next((e["t"] for e in truth["events"] if e["type"] == "dahai" and e["t"] > t), t)
    return t + LIVE_WITHIN_S


def _live(
    log: Log, signals: list[Signal], book: RuleBook, truth: Json, final: list[Json], every_s: float
) -> Iterator[Json]:
    """Each incident of the hand under way, looking every few seconds and at each deadline."""
    for hand in log.hands:
        steps = range(1, int((hand.now - hand.start) / every_s) + 1)
        moments = [hand.start + step * every_s for step in steps]
        moments += [
            min(deadline(i, truth), hand.now) for i in final if hand.start <= i["t"] <= hand.now
        ]
        shown: list[Json] = []
        for now in sorted(moments):
            so_far = [signal for signal in signals if signal.when.t <= now]
            events = _linked(retell_hand(hand.as_of(now), book), so_far)
            for incident in referee.judge(events, book).incidents:
                told = {"rule": incident.rule, "seat": incident.seat, "t": incident.t}
                if not any(same_incident(told, other) for other in shown):
                    shown.append(told | {"shown_at": now, "certainty": incident.certainty})
        yield from shown


def same_incident(a: Json, b: Json) -> bool:
    is_same_foul = (a["rule"], a["seat"]) == (b["rule"], b["seat"])
    return is_same_foul and abs(a["t"] - b["t"]) <= _SAME_INCIDENT_S


def _linked(seen: list[Event], signals: list[Signal]) -> list[Event]:
    return [*(event for event in seen if not isinstance(event, Signal)), *signals]
