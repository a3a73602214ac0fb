"""Prints the figures for photos and game records: python -m benchmarks DATA"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from tests.support.figures.intervals import share
from tests.support.figures.photos import print_photos, still_rows, true_rows
from tests.support.figures.records import RecordScore, score_altered, score_records, tenhou_files

_STILL_AT_S = 88.0  # In four-fouls: both faulty rows lie there, with no arm over them.


def _print_records(title: str, score: RecordScore) -> None:
    print(f"{title} (real games)")
    for what in (what for what in score.counts if not what.endswith("right")):
        print(f"  {what:<22} {share(score.counts[f'{what}, right'], score.counts[what])}")
    if score.cpu_seconds:
        print(f"  hands a CPU second     {score.counts['deltas'] / score.cpu_seconds:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with tiles/, videos/ and logs/")
    parser.add_argument("--mistakes", action="store_true", help="list every mistake")
    args = parser.parse_args()
    if not (args.data / "videos").is_dir():
        parser.error("give a folder with tiles/, videos/ and logs/")
    cv2.setNumThreads(1)
    mistakes = print_photos(args.data / "tiles")
    video = args.data / "videos" / "four-fouls.mp4"
    with TemporaryDirectory() as folder:
        rows = still_rows(video, _STILL_AT_S, Path(folder))
    verdict = "right" if rows == true_rows(video, _STILL_AT_S) else "WRONG"
    print(f"four-fouls at {_STILL_AT_S:g} s (rendered)\n  row lengths {verdict}: {rows}")
    files = tenhou_files(args.data / "logs")
    for title, games in (
        ("records", score_records(files)),
        ("altered records", score_altered(files, 100)),
    ):
        _print_records(title, games)
        mistakes += games.mistakes
    if args.mistakes:
        print(*mistakes, sep="\n")


main()
