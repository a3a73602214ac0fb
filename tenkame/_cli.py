"""The command line."""

import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import cv2
import typer
from typer import Argument, Option

import models
from hardware import InputError
from models.simulator import Film, seeded_script
from tenkame._jobs import judge_video, read_photo
from tenkame._output import progress_bar, show_judgement, show_reading
from tenkame._simulate import load_script, record

_BAD_INPUT = 2

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

_Json = Annotated[bool, Option("--json", help="Print one JSON object a line, one per input.")]
_Weights = Annotated[
    Path | None, Option(help="A folder written by `tenkame train`.", metavar="DIR")
]


class _Foul(StrEnum):
    SHORT_ROW = "short-row"
    LONG_ROW = "long-row"
    PREMATURE_DRAW = "premature-draw"
    BUTTON_PRESS = "button-press"


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tenkame {version('tenkame')}")
        raise typer.Exit


@app.callback()
def _tenkame(
    _: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A camera referee for automatic riichi mahjong tables."""


@app.command()
def read(
    photos: Annotated[list[str], Argument(metavar="PHOTO...")],
    as_json: _Json = False,
    annotate: Annotated[
        Path | None, Option(help="Write the annotated picture to this file, or into this folder.")
    ] = None,
    weights: _Weights = None,
) -> None:
    """Find and name the tiles in photos, and group the rivers into rows."""
    outputs = _annotated_paths(photos, annotate, ".jpg")

    def job(photo: str) -> dict[str, Any]:
        return read_photo(photo, annotate=outputs[photo], weights=weights)

    _each(photos, job, None if as_json else show_reading)


@app.command()
def judge(
    videos: Annotated[list[str], Argument(metavar="VIDEO...")],
    rules: Annotated[str, Option(help="yonma, sanma, tenhou, or a TOML file.")] = "yonma",
    table_log: Annotated[
        Path | None, Option(help="The table's signals, one JSON object a line.")
    ] = None,
    corners: Annotated[
        str | None, Option(help="The mat's four corners in pixels.", metavar="'X,Y X,Y X,Y X,Y'")
    ] = None,
    as_json: _Json = False,
    annotate: Annotated[
        Path | None, Option(help="Write the annotated video to this file, or into this folder.")
    ] = None,
    weights: _Weights = None,
) -> None:
    """Follow the play in videos of a table, and report the fouls."""
    if table_log and len(videos) > 1:
        raise InputError(table_log, "a table log belongs to one video; judge them one at a time")
    points = None if corners is None else _points(corners)
    outputs = _annotated_paths(videos, annotate, ".mp4")

    def job(video: str) -> dict[str, Any]:
        with progress_bar(Path(video).name) as progress:
            return judge_video(
                video,
                rules=rules,
                table_log=table_log,
                corners=points,
                annotate=outputs[video],
                weights=weights,
                progress=progress,
            )

    _each(videos, job, None if as_json else show_judgement)


@app.command()
def demo(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Judge a short simulated hand, and show its fouls on a page on this computer."""
    from tenkame._demo import run_demo  # The web stack would slow every other command's start.

    with suppress(KeyboardInterrupt):
        run_demo(port, browser)


@app.command()
def simulate(
    video: Annotated[
        Path, Argument(help="The MP4 to write; its truth and table log go beside it.")
    ],
    seed: Annotated[int, Option(min=0, help="Picks the table, the timing and the play.")] = 0,
    script: Annotated[
        Path | None, Option(help="A JSON script to play in place of random play.")
    ] = None,
    foul: Annotated[list[_Foul] | None, Option(help="Commit this foul; may be repeated.")] = None,
    players: Annotated[int, Option(min=3, max=4)] = 4,
    hands: Annotated[int, Option(min=1, max=50)] = 1,
    turns: Annotated[int, Option(min=1, max=50, help="Discards in each hand.")] = 36,
    width: Annotated[int, Option(min=160, max=4096)] = 1920,
    height: Annotated[int, Option(min=160, max=4096)] = 1080,
    fps: Annotated[int, Option(min=1, max=60)] = 15,
    quality: Annotated[int, Option(min=1, max=51, help="H.264 CRF; lower is better.")] = 23,
) -> None:
    """Render play at a simulated table."""
    if script and foul:
        raise InputError(script, "a script names its own fouls; leave out --foul")
    play = (
        load_script(script)
        if script
        else seeded_script(seed, players=players, hands=hands, turns=turns, fouls=foul or ())
    )
    film = Film(play, seed, (width, height), fps)
    record(film, video, quality)
    print(f"{video}: {film.duration:.0f} s, {len(film.truth['incidents'])} fouls")


@app.command()
def train(
    data: Annotated[Path, Argument(help="A folder with train/ and art/; see docs/models.md.")],
    out: Annotated[Path, Option(help="Where the networks and checkpoints go.")] = Path("runs"),
    effort: Annotated[float, Option(min=0.001, max=20, help="Scales examples and steps.")] = 1.0,
) -> None:
    """Train the detector and the classifier, on a GPU if there is one. Run again to resume."""
    try:
        models.train(data, out, effort)
    except ImportError as error:
        raise InputError(
            "train", f'{error.name} is not installed; run pip install ".[train]"'
        ) from error
    except models.DataError as error:
        raise InputError(error.path, error.cause) from error
    except OSError as error:
        raise InputError(error.filename, error.strerror) from error
    print(f"Use them with --weights {out}")


def _each(
    inputs: list[str],
    job: Callable[[str], dict[str, Any]],
    show: Callable[[dict[str, Any]], None] | None,
) -> None:
    """A bad input does not stop the others."""
    failed = False
    for name in inputs:
        try:
            report = job(name)
        except InputError as error:
            _complain(error)
            failed = True
            continue
        if show:
            show(report)
        else:
            print(json.dumps(report), flush=True)
    if failed:
        raise typer.Exit(_BAD_INPUT)


def _annotated_paths(
    inputs: list[str], annotate: Path | None, suffix: str
) -> dict[str, Path | None]:
    if annotate is None or (len(inputs) == 1 and annotate.suffix and not annotate.is_dir()):
        return dict.fromkeys(inputs, annotate)
    paths: dict[str, Path | None] = {
        name: annotate / f"{Path(name).stem}.annotated{suffix}" for name in inputs
    }
    if len(set(paths.values())) < len(paths):
        raise InputError(annotate, "two inputs have the same name, so one would replace the other")
    try:
        annotate.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(annotate, f"cannot be used as a folder: {error.strerror}") from error
    return paths


def _points(text: str) -> list[list[float]]:
    numbers = [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", text)]
    return [numbers[index : index + 2] for index in range(0, len(numbers), 2)]


def _complain(error: InputError) -> None:
    print(f"tenkame: {error}", file=sys.stderr)


def main() -> None:
    cv2.setNumThreads(1)  # The pictures are too small for threads to pay.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        app(prog_name="tenkame")
    except InputError as error:
        _complain(error)
        sys.exit(_BAD_INPUT)
