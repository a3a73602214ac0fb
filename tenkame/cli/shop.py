"""The commands that run a shop.

They import the service only when run, to keep the other commands quick to start.
"""

import getpass
import json
import sys
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Annotated

import typer
from typer import Argument, Option

from hardware import InputError, list_cameras
from tenkame.cli.options import Data, Json, keep_files_private


def serve(
    data: Data = Path("tenkame-data"),
    port: Annotated[int | None, Option(min=0, max=65535, help="0 picks a free one.")] = None,
    host: Annotated[str | None, Option(help="The address to listen on.")] = None,
) -> None:
    """Watch the shop's tables and serve the dashboard. A new folder is set up in the browser."""
    from tenkame.service.serve import serve as run

    keep_files_private()
    with suppress(KeyboardInterrupt):
        run(data, host, port)


def doctor(
    data: Data = Path("tenkame-data"),
    japanese: Annotated[bool, Option("--japanese", help="Answer in Japanese.")] = False,
    as_json: Json = False,
) -> None:
    """Check each camera and link, and the disk. Exits with 1 if something cannot work."""
    from tenkame.service.data_folder import DataFolder
    from tenkame.service.upkeep.doctor import examine

    keep_files_private()
    found = examine(DataFolder(data))
    if len(found) == 1:
        print("No table is set up yet.", file=sys.stderr)
    for table, checks in found.items():
        for check in checks:
            words = check.ja if japanese else check.en
            told = {
                "table": table,
                "subject": check.subject,
                "verdict": check.verdict,
                "advice": words,
            }
            where = f"table {table}" if table else "this PC"
            print(
                json.dumps(told)
                if as_json
                else f"{check.verdict:4}  {where}, {check.subject}: {words}"
            )
    if any(check.verdict == "bad" for checks in found.values() for check in checks):
        raise typer.Exit(1)


def cameras(as_json: Json = False) -> None:
    """List the USB cameras by their stable names."""
    found = list_cameras()
    for name, description in found:
        print(json.dumps({"camera": name, "description": description}) if as_json else name)
    if not found:
        print("No USB camera is plugged in.", file=sys.stderr)


def systemd(
    data: Data = Path("tenkame-data"),
    user: Annotated[str | None, Argument(help="Who runs it; by default, you.")] = None,
) -> None:
    """Print a systemd unit that runs `tenkame serve` from this installation."""

    def quoted(word: object) -> str:
        if not str(word).isprintable():
            raise InputError(repr(str(word)), "it cannot be written in a unit")
        return json.dumps(str(word), ensure_ascii=False).replace("%", "%%").replace("$", "$$")

    unit = Template((Path(__file__).parents[1] / "service" / "tenkame.service").read_text("utf-8"))
    name = quoted(user or getpass.getuser())[1:-1]
    print(
        unit.substitute(user=name, python=quoted(sys.executable), data=quoted(data.resolve())),
        end="",
    )
