"""Prints the video figures in docs/figures.md. Run it again to resume."""

import argparse
from pathlib import Path

import cv2

from benchmarks.alterations import ALTERATIONS, altered
from benchmarks.films import films, mishap_films
from tests.support.figures.false_alarms import false_alarms, measured_slips
from tests.support.figures.intervals import interval, share
from tests.support.figures.records import tenhou_files
from tests.support.figures.videos import CALLS, VideoScore, score_videos

_FOULS = (
    "six-per-row", "premature-draw", "button-press",
    "swap-call", "invalid-meld", "false-win", "noten-riichi", "tile-count", "riichi-withdrawn",
    "flower-discard", "exposed-tile", "collapse", "ura-not-shown", "wall-manners",
)  # fmt: skip


def _line(label: str, text: str) -> None:
    print(f"  {label:<34} {text}", flush=True)


def _rate(count: int, discards: int) -> str:
    low, high = interval(count, discards)
    return f"{count} in {discards} discards ({1000 * low:.2f} to {1000 * high:.2f} in 1,000)"


def print_score(title: str, score: VideoScore, unlinked: VideoScore) -> None:
    def right(*kinds: str) -> str:
        return share(sum(score.right[k] for k in kinds), sum(score.expected[k] for k in kinds))

    print(f"{title} (rendered)")
    for label, kinds in (
        ("discards: seat, tile and order", ("dahai",)),
        ("calls, kans and riichi", (*CALLS, "reach")),
        ("draws", ("tsumo",)),
        ("wins and tiles set aside", ("hora", "nukidora")),
    ):
        _line(label, f"{right(*kinds)}, {sum(score.extra[k] for k in kinds)} extra")
    if score.expected["score"]:
        _line(
            "hands scored exactly, round given", f"{right('score')}, {score.extra['score']} wrongly"
        )
        _line(
            "hands scored with nothing given",
            share(score.right["scored unaided"], score.expected["score"]),
        )
    for rule in (rule for rule in _FOULS if score.expected[rule]):
        _line(rule, f"{right(rule)}, {score.sure[rule]} sure")
    if presses := unlinked.expected["button-press"]:
        _line("button-press, no link", share(unlinked.right["button-press"], presses))
    for way, each in (("", score), (", no link", unlinked)):
        for certainty in ("sure", "review"):
            _line(f"false {certainty}{way}", _rate(each.extra[certainty], each.expected["dahai"]))
    _line("live: shown within 2 s", f"{right('live')}, {score.extra['withdrawn']} more withdrawn")
    if score.expected["blackout"]:
        _line("rivers right after a blackout", right("blackout"))


def _report(title: str, videos: list[Path], cache: Path, mistakes: list[str]) -> VideoScore:
    score, unlinked = (score_videos(videos, way, cache) for way in ("link", "no link"))
    print_score(title, score, unlinked)
    mistakes += score.mistakes + [
        f"no link, {x}" for x in unlinked.mistakes if x not in score.mistakes
    ]
    return score


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.video", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with videos/ and logs/")
    parser.add_argument("--discards", type=int, default=2000, help="to render, from real games")
    parser.add_argument("--presses", type=int, default=30, help="short films that end in a press")
    parser.add_argument("--mishaps", type=int, default=30, help="of each rarer foul")
    parser.add_argument("--sightings", type=int, default=100_000, help="discards without pixels")
    parser.add_argument("--altered", nargs="*", choices=ALTERATIONS, default=ALTERATIONS)
    parser.add_argument("--cache", type=Path, default=Path("runs/videos"), help="keep videos here")
    parser.add_argument("--mistakes", action="store_true", help="list every mistake")
    args = parser.parse_args()
    if not all((args.data / name).is_dir() for name in ("videos", "logs")):
        parser.error("give a folder with videos/ and logs/")
    cv2.setNumThreads(1)
    args.cache.mkdir(parents=True, exist_ok=True)
    mistakes: list[str] = []
    others = sorted((args.data / "videos").glob("*.mp4"))
    _report("another renderer's videos", others, args.cache, mistakes)
    for how in args.altered:
        _report(
            f"the same, {how}", [altered(v, how, args.cache) for v in others], args.cache, mistakes
        )
    records = tenhou_files(args.data / "logs")
    if videos := list(films(records, args.discards, args.presses, args.cache)):
        score = _report(f"{len(videos)} films from our simulator", videos, args.cache, mistakes)
        if args.sightings:
            slips = measured_slips(score)
            counts, alarms = false_alarms(records, args.sightings, slips)
            print("legal play as sightings, with those films' mistakes (no pixels)")
            _line("chances", ", ".join(f"{name} {x:.2%}" for name, x in vars(slips).items()))
            for certainty in ("sure", "review"):
                _line(f"false {certainty}", _rate(counts[certainty], counts["discards"]))
            mistakes += alarms
    if videos := list(mishap_films(args.mishaps, args.cache)):
        _report(f"{len(videos)} short films of rarer fouls", videos, args.cache, mistakes)
    if args.mistakes:
        print(*mistakes, sep="\n")


if __name__ == "__main__":
    main()
