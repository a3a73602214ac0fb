"""`tenkame link`: the wiring check."""

import json
import signal
import sys
import time
from dataclasses import replace
from enum import StrEnum
from typing import Annotated, Any

from pydantic import ValidationError
from typer import Argument, Option

from hardware import InputError, Link, LinkSettings, list_ports, table_log_line
from referee import When, first_problem

_PRINT_EVERY_S = 0.02


class _Protocol(StrEnum):
    MODBUS = "modbus"
    LINES = "lines"


def link(
    port: Annotated[
        str | None, Argument(metavar="PORT", help="Leave it out to list the ports.")
    ] = None,
    protocol: Annotated[_Protocol, Option(case_sensitive=False)] = _Protocol.MODBUS,
    baud: int = 9600,
    parity: Annotated[str, Option(metavar="none|even|odd")] = "none",
    address: Annotated[int, Option(help="The Modbus module's.")] = 1,
    inputs: Annotated[
        list[str] | None,
        Option("--input", metavar="SIGNAL=N", help="Once for each wired signal, if not 1 to 4."),
    ] = None,
    normally_closed: Annotated[
        list[str] | None, Option(metavar="SIGNAL", help="Its contact opens; may be repeated.")
    ] = None,
    debounce_ms: Annotated[int, Option(help="A shorter closure is ignored.")] = 20,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Print a table's signals as they come, until Ctrl+C. With --json it is a table log."""
    if port is None:
        _list(as_json)
        return
    given: dict[str, Any] = {
        "port": port,
        "protocol": protocol.value,
        "baud": baud,
        "parity": parity,
        "address": address,
        "normally-closed": [kind.lower() for kind in normally_closed or ()],
        "debounce-ms": debounce_ms,
    }
    if inputs:
        given["inputs"] = dict(pair.lower().partition("=")[::2] for pair in inputs)
    try:
        settings = LinkSettings.model_validate(given)
    except ValidationError as error:
        raise InputError(port, first_problem(error)) from error
    _watch(settings, as_json)


def _list(as_json: bool) -> None:
    ports = list_ports()
    for name, description in ports:
        row = {"port": name, "description": description}
        print(json.dumps(row) if as_json else f"{name}  {description}")
    if not ports:
        print("No serial port was found.", file=sys.stderr)


def _watch(settings: LinkSettings, as_json: bool) -> None:
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: stops.append(number))
    table = Link(settings)
    start = time.monotonic()
    told = None
    with table:
        if not table.port_open:
            raise InputError(settings.port, table.problem)
        while not stops:
            time.sleep(_PRINT_EVERY_S)
            _print_signals(table, start, as_json)
            state = table.problem or "connected"
            if not table.connected:
                state = f"{'link lost' if told else 'no link'}: {state}"
            # Print one line for each outage, even if its cause changes meanwhile.
            if (now := (table.connected, table.connected and state)) != told and not table.starting:
                print(f"{settings.port}: {state}", file=sys.stderr, flush=True)
                told = now
    _print_signals(table, start, as_json)


def _print_signals(table: Link, start: float, as_json: bool) -> None:
    for heard in table.take():
        t = heard.when.t - start
        doubt = "" if heard.confidence == 1 else "  (too brief to confirm)"
        line = table_log_line(replace(heard, when=When.at(t)))
        print(line if as_json else f"{t:8.2f} s  {heard.kind}{doubt}", flush=True)
