"""The command line."""

import io
import sqlite3
import sys
from importlib.metadata import version
from typing import Annotated

import cv2
import typer
from typer import Option

from hardware import InputError
from tenkame.cli.accounts import password
from tenkame.cli.archive import corrections, import_, rejudge
from tenkame.cli.backup import backup, restore
from tenkame.cli.inputs import export, judge, read
from tenkame.cli.learn import learn
from tenkame.cli.link import link
from tenkame.cli.options import BAD_INPUT, complain
from tenkame.cli.rules import books, score
from tenkame.cli.shop import cameras, doctor, serve, systemd
from tenkame.cli.workshop import demo, simulate, train

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(demo, judge, read, score, export, link, learn, simulate, train),
    *(serve, doctor, cameras, systemd, password, import_, rejudge, backup, restore, corrections),
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(books, name="rules")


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


def main() -> None:
    cv2.setNumThreads(1)  # The pictures are too small to gain from threads.
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A file's name need not be UTF-8.
    try:
        app(prog_name="tenkame")
    except InputError as error:
        complain(error)
    except OSError as error:  # Such as a data folder that is read-only, or another user's.
        complain(InputError(error.filename or "cannot go on", error.strerror or str(error)))
    except sqlite3.DatabaseError as error:
        complain(InputError("the archive cannot be used", str(error)))
    sys.exit(BAD_INPUT)
