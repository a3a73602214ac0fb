"""The commands that need no table: the demo, the simulator and training."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import models
from hardware import InputError


class _Foul(StrEnum):
    SHORT_ROW = "short-row"
    LONG_ROW = "long-row"
    PREMATURE_DRAW = "premature-draw"
    BUTTON_PRESS = "button-press"


def demo(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Judge a short simulated hand, and show its fouls on a page on this computer."""
    from tenkame.demo import run_demo  # The web stack would slow every other command's start.

    with suppress(KeyboardInterrupt):
        run_demo(port, browser)


def simulate(
    video: Annotated[
        Path, Argument(help="The MP4 to write; its truth and table log go beside it.")
    ],
    seed: Annotated[int, Option(min=0, help="Picks the table, the timing and the play.")] = 0,
    script: Annotated[
        Path | None, Option(help="A JSON script to play in place of random play.")
    ] = None,
    game: Annotated[Path | None, Option(help="A game record whose first hands to play.")] = None,
    condition: Annotated[
        list[str] | None, Option(help="Make the film harder, as by `glare`; may be repeated.")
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
    from models.simulator import Film, seeded_script
    from tenkame.simulate import known_conditions, load_game, load_script, record

    if script and foul:
        raise InputError(script, "a script names its own fouls; leave out --foul")
    if game and (script or foul):
        raise InputError(game, "a game is played as recorded; leave out --script and --foul")
    if game:
        play = load_game(game, hands, seed)
    elif script:
        play = load_script(script)
    else:
        play = seeded_script(seed, players=players, hands=hands, turns=turns, fouls=foul or ())
    film = Film(play, seed, (width, height), fps, known_conditions(condition or []))
    record(film, video, quality)
    print(f"{video}: {film.duration:.0f} s, {len(film.truth['incidents'])} fouls")


def train(
    data: Annotated[Path, Argument(help="Has train/ and art/; see docs/developer/models.md.")],
    out: Annotated[Path, Option(help="Where the networks and checkpoints go.")] = Path("runs"),
    effort: Annotated[float, Option(min=0.001, max=20, help="Scales examples and steps.")] = 1.0,
    corrections: Annotated[
        Path | None, Option(help="Also learn from these exported staff corrections.", metavar="DIR")
    ] = None,
    start: Annotated[
        Path | None, Option(help="Go on from the networks in this folder.", metavar="DIR")
    ] = None,
    pictures_only: Annotated[
        bool, Option("--pictures-only", help="Refit only the scores of the 1s and the flowers.")
    ] = False,
) -> None:
    """Train the detector and the classifier, on a GPU if there is one. Run again to resume."""
    try:
        models.train(data, out, effort, corrections, start, pictures_only)
    except ImportError as error:
        raise InputError(
            "train", f'{error.name} is not installed; run pip install ".[train]"'
        ) from error
    except models.DataError as error:
        raise InputError(error.path, error.cause) from error
    except OSError as error:
        raise InputError(error.filename, error.strerror) from error
    print(f"Use them with --weights {out}")
