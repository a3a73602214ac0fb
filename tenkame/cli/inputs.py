"""The commands that take photos, videos and game records."""

import json
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import tenkame
from hardware import InputError
from tenkame.cli.judgement_output import show_judgement
from tenkame.cli.options import (
    BAD_INPUT,
    Corners,
    FittingRules,
    Honba,
    Json,
    Scores,
    StandingText,
    Sticks,
    TableLog,
    Weights,
    complain,
    points,
)
from tenkame.cli.output import show_reading
from tenkame.inputs import display_name, other_file
from tenkame.parallel import Job, Outcome, in_parallel, usual_jobs
from tenkame.progress import InputsBar, progress_bar
from tenkame.standing import Standing
from tenkame.video import Progress


class _Format(StrEnum):
    MJAI = "mjai"
    TENHOU6 = "tenhou6"


def read(
    photos: Annotated[list[str], Argument(metavar="PHOTO...")],
    as_json: Json = False,
    annotate: Annotated[
        Path | None, Option(help="Write the annotated picture to this file, or into this folder.")
    ] = None,
    weights: Weights = None,
    rules: Annotated[
        str | None, Option(metavar="BOOK", help="Name only tiles that this rule book's set has.")
    ] = None,
) -> None:
    """Find and name the tiles in photos, and group the rivers into rows."""
    outputs = _annotated_paths(photos, annotate, ".jpg")

    def job(photo: str, _: Progress) -> dict[str, Any]:
        return tenkame.read_photo(photo, annotate=outputs[photo], weights=weights, rules=rules)

    _report(_in_turn(job, photos), None if as_json else show_reading)


def judge(
    inputs: Annotated[list[str], Argument(metavar="INPUT...")],
    rules: FittingRules = None,
    standing: StandingText = None,
    honba: Honba = None,
    sticks: Sticks = None,
    scores: Scores = None,
    table_log: TableLog = None,
    corners: Corners = None,
    as_json: Json = False,
    annotate: Annotated[
        Path | None, Option(help="Write the annotated video to this file, or into this folder.")
    ] = None,
    observations: Annotated[
        Path | None,
        Option(help="Write what the camera saw to this file (no pictures), to judge again later."),
    ] = None,
    weights: Weights = None,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", min=1, max=64, help="Inputs at once. Default: one a core, up to 8."),
    ] = None,
) -> None:
    """Report the fouls and scores in videos of a table, or in game records."""
    if table_log and len(inputs) > 1:
        raise InputError(table_log, "a table log belongs to one video; judge them one at a time")
    if observations and len(inputs) > 1:
        cause = "an observation log belongs to one video; judge them one at a time"
        raise InputError(observations, cause)
    # Checked here, so that a mistake is reported once and not for each input.
    Standing.parse(standing, honba, sticks, scores)
    outputs = _annotated_paths(inputs, annotate, ".mp4")
    job = partial(
        _judge_one,
        outputs,
        rules=rules,
        standing=standing,
        honba=honba,
        sticks=sticks,
        scores=scores,
        table_log=table_log,
        corners=points(corners),
        observations=observations,
        weights=weights,
    )
    jobs = min(jobs or usual_jobs(), len(inputs))
    # An input given twice must not be annotated by two jobs at once.
    if annotate and len(outputs) < len(inputs):
        jobs = 1
    outcomes = _in_turn(job, inputs) if jobs == 1 else _at_once(job, inputs, jobs)
    with closing(outcomes):
        _report(outcomes, None if as_json else show_judgement)


def export(
    source: Annotated[str, Argument(metavar="INPUT")],
    to: Annotated[_Format, Option("--to", "--format", case_sensitive=False)] = _Format.MJAI,
    output: Annotated[Path | None, Option("--output", "-o", help="In place of stdout.")] = None,
    rules: FittingRules = None,
    standing: StandingText = None,
    honba: Honba = None,
    sticks: Sticks = None,
    scores: Scores = None,
    table_log: TableLog = None,
    corners: Corners = None,
    weights: Weights = None,
) -> None:
    """Write a video's or a record's hands as MJAI or tenhou.net/6 JSON."""
    with progress_bar(display_name(Path(source).name)) as progress:
        text, notes = tenkame.export(
            source,
            "mjai" if to is _Format.MJAI else "tenhou6",
            rules=rules,
            standing=standing,
            honba=honba,
            sticks=sticks,
            scores=scores,
            table_log=table_log,
            corners=points(corners),
            weights=weights,
            progress=progress,
        )
    if output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        try:
            other_file(output, source).write_bytes(text.encode())
        except OSError as error:
            raise InputError(output, f"cannot be written: {error.strerror}") from error
    for note in notes:
        print(f"Note: {note}.", file=sys.stderr)


def _judge_one(
    outputs: dict[str, Path | None], source: str, progress: Progress, **options: Any
) -> dict[str, Any]:
    return tenkame.judge(source, annotate=outputs[source], progress=progress, **options)


def _in_turn(job: Job, inputs: list[str]) -> Generator[Outcome, None, None]:
    for name in inputs:
        outcome: Outcome
        try:
            with progress_bar(display_name(Path(name).name)) as progress:
                outcome = job(name, progress)
        except InputError as error:
            outcome = error
        yield outcome


def _at_once(job: Job, inputs: list[str], jobs: int) -> Generator[Outcome, None, None]:
    with (
        closing(InputsBar(len(inputs))) as bar,
        closing(in_parallel(job, inputs, jobs, bar.update)) as outcomes,
    ):
        for outcome in outcomes:
            bar.clear()
            yield outcome


def _report(outcomes: Iterable[Outcome], show: Callable[[dict[str, Any]], None] | None) -> None:
    """Print each result or error.

    A bad input does not stop the others, but sets the exit status.
    """
    failed = False
    for outcome in outcomes:
        if isinstance(outcome, InputError):
            complain(outcome)
            failed = True
        elif show:
            show(outcome)
        else:
            print(json.dumps(outcome), flush=True)
    if failed:
        raise typer.Exit(BAD_INPUT)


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
