"""Prints the video figures in docs/developer/figures.md. Run it again to resume."""

import argparse
import time
from pathlib import Path

import cv2

from benchmarks.alterations import ALTERATIONS, altered
from benchmarks.films import finished, game_films, mishap_films, press_films
from tests.support.figures.false_alarms import false_alarms, recoveries
from tests.support.figures.intervals import interval, share
from tests.support.figures.records import tenhou_files
from tests.support.figures.sightings import Slips
from tests.support.figures.videos import CALLS, VideoScore, score_videos
from tests.support.figures.watching import Effort

_PARTS = ("parlour", "videos", "altered", "games", "presses", "mishaps", "sightings")
_SEEN, _NOT_SEEN = "rendered; seen in development", "rendered; not seen in development"
_BANDS = (("below 0.9", 0.0, 0.9), ("0.9 to 0.99", 0.9, 0.99), ("0.99 and above", 0.99, 2.0))


def _line(label: str, text: str) -> None:
    print(f"  {label:<34} {text}", flush=True)


def _rate(count: int, discards: int) -> str:
    low, high = interval(count, discards)
    return f"{count} in {discards:,} discards ({1000 * low:.2f} to {1000 * high:.2f} in 1,000)"


def print_score(score: VideoScore, unlinked: VideoScore) -> None:
    def right(*kinds: str) -> str:
        return share(sum(score.right[k] for k in kinds), sum(score.expected[k] for k in kinds))

    for label, kinds in (
        ("discards: seat, tile and order", ("dahai",)),
        ("calls, kans and riichi", (*CALLS, "reach")),
        ("draws", ("tsumo",)),
        ("wins and tiles set aside", ("hora", "nukidora")),
    ):
        _line(label, f"{right(*kinds)}, {sum(score.extra[k] for k in kinds)} extra")
    for label, kind in (
        ("hands paid with no typing", "score"),
        ("the same, every standing given", "lone score"),
    ):
        if score.expected[kind]:
            others = f"{score.extra[kind]} wrongly, {score.extra[f'{kind} asked']} with a question"
            _line(label, f"{right(kind)}, {others}")
    for rule in sorted(score.sure):  # It has an entry for every rule that was broken.
        label = "draws 0.5 s early or more" if rule == "premature-draw" else rule
        _line(label, f"{right(rule)}, {score.sure[rule]} sure")
    if presses := unlinked.expected["button-press"]:
        _line("button-press, no link", share(unlinked.right["button-press"], presses))
    for way, each in (("", score), (", no link", unlinked)):
        for certainty in ("sure", "review"):
            _line(f"false {certainty}{way}", _rate(each.extra[certainty], each.expected["dahai"]))
    _line("live: shown within 2 s", f"{right('live')}, {score.extra['withdrawn']} more withdrawn")
    if score.expected["blackout"]:
        _line("rivers right after a blackout", right("blackout"))
    for band, low, high in _BANDS:
        claims = [
            (chance, is_right) for _, chance, is_right in score.claims if low <= chance < high
        ]
        if claims:
            chances, rights = zip(*claims, strict=True)
            given = f"{sum(chances) / len(claims):.3f} on average"
            _line(f"moves given {band}", f"{share(sum(rights), len(claims))} right, given {given}")


def _measure(title: str, videos: list[Path], args: argparse.Namespace) -> None:
    if not videos:
        return
    effort = Effort(args.old_logs, args.live_every)
    score, unlinked = (score_videos(videos, way, args.cache, effort) for way in ("link", "no link"))
    print(f"{title}: {len(videos)} films")
    print_score(score, unlinked)
    if args.mistakes:
        only_unlinked = [f"no link, {x}" for x in unlinked.mistakes if x not in score.mistakes]
        for mistake in score.mistakes + only_unlinked:
            print(f"    {mistake}")


def _sightings(args: argparse.Namespace) -> None:
    slips = Slips(
        missed=0.01, misread=0.01, invented=0.01, draw_missed=0.04, slide_missed=0.003, shadow=0.1
    )
    records = tenhou_files(args.data / "logs")
    counts, alarms = false_alarms(records, args.sightings, slips)
    print("legal play as observations (no pixels; seen in development)")
    for certainty in ("sure", "review"):
        _line(f"false {certainty}", _rate(counts[certainty], counts["discards"]))
    _line(
        "hands paid", f"{share(counts['paid'], counts['hands'])}, {counts['paid wrongly']} wrongly"
    )
    counts, lapses = recoveries(records, args.deletions)
    _line("right again after a deleted move", share(counts["right"], counts["hands"]))
    for mistake in alarms + lapses if args.mistakes else ():
        print(f"    {mistake}")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.video", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the folder with parlour/, videos/ and logs/")
    add("--only", nargs="+", choices=_PARTS, default=_PARTS, help="the parts to measure")
    add("--discards", type=int, default=3000, help="to render, in whole games")
    add("--presses", type=int, default=30, help="short films that end in a press")
    add("--mishaps", type=int, default=30, help="of each rarer foul")
    add("--sightings", type=int, default=100_000, help="discards without pixels")
    add("--deletions", type=int, default=200, help="hands that lose all sight of one move")
    add("--altered", nargs="+", choices=ALTERATIONS, default=ALTERATIONS)
    add("--cache", type=Path, default=Path("runs/videos"), help="keep films and logs here")
    add("--no-render", action="store_true", help="measure only the films that the cache has")
    add("--old-logs", action="store_true", help="reuse observation logs made by other code")
    add("--live-every", type=float, default=5, help="seconds between looks at a live table")
    add("--mistakes", action="store_true", help="list every mistake")
    args = parser.parse_args()
    if not all((args.data / name).is_dir() for name in ("parlour", "videos", "logs")):
        parser.error("give a folder with parlour/, videos/ and logs/")
    return args


def main() -> None:
    args = _arguments()
    cv2.setNumThreads(1)
    args.cache.mkdir(parents=True, exist_ok=True)
    if args.old_logs:
        print("Observation logs may be from other code, so these figures test only the decoder.")
    videos = sorted((args.data / "videos").glob("*.mp4"))
    if "parlour" in args.only:
        _measure(f"parlour films ({_SEEN})", sorted((args.data / "parlour").glob("*.mp4")), args)
    if "videos" in args.only:
        _measure(f"single hands ({_SEEN})", videos, args)
    for how in args.altered if "altered" in args.only else ():
        copies = [altered(video, how, args.cache) for video in videos]
        _measure(f"single hands, {how} ({_SEEN})", copies, args)
    for part, title, prefix, films in (
        ("games", "whole games", "game", game_films(args.data / "logs", args.discards, args.cache)),
        ("presses", "presses in mid-hand", "press", press_films(args.presses, args.cache)),
        ("mishaps", "rarer fouls", "mishaps", mishap_films(args.mishaps, args.cache)),
    ):
        if part in args.only:
            ready = finished(args.cache, prefix) if args.no_render else list(films)
            _measure(f"{title} ({_NOT_SEEN if part == 'games' else _SEEN})", ready, args)
    if "sightings" in args.only:
        _sightings(args)
    print(f"{time.process_time() / 60:.1f} CPU minutes")


if __name__ == "__main__":
    main()
