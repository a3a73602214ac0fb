"""The commands on a shop's archive. They work while the service runs."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from hardware import InputError
from referee import shipped_name
from tenkame.cli.options import (
    BAD_INPUT,
    Corners,
    Data,
    Honba,
    Json,
    Scores,
    StandingText,
    Sticks,
    TableLog,
    Weights,
    complain,
    keep_files_private,
    points,
)
from tenkame.inputs import display_name
from tenkame.progress import progress_bar
from tenkame.standing import Standing

if TYPE_CHECKING:  # Each command imports the service itself, to keep the others quick to start.
    from dashboard import Archive, Rules
    from tenkame.service.data_folder import DataFolder

_BOOK_HELP = "A shipped rule book, one of the shop's own, or a TOML file."


def import_(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...")],
    data: Data = Path("tenkame-data"),
    rules: Annotated[str | None, Option(help=f"{_BOOK_HELP} Default: as for judge.")] = None,
    table_log: TableLog = None,
    corners: Corners = None,
    weights: Weights = None,
    standing: StandingText = None,
    honba: Honba = None,
    sticks: Sticks = None,
    scores: Scores = None,
    as_json: Json = False,
) -> None:
    """Judge videos or game records, and put them in the archive."""
    from tenkame.service.config import create_config
    from tenkame.service.data_folder import DataFolder
    from tenkame.service.evidence.clips import cut_imported
    from tenkame.service.importing import import_file

    if table_log and len(inputs) > 1:
        raise InputError(table_log, "a table log belongs to one video; import them one at a time")
    folder, failed = DataFolder(data), False
    book = None if rules is None else _rules(folder, rules)
    start = Standing.parse(standing, honba, sticks, scores)
    keep_files_private()
    create_config(data)
    with folder.open_archive() as archive:
        for path in inputs:
            try:
                with progress_bar(display_name(path.name)) as progress:
                    games = import_file(
                        folder,
                        archive,
                        path,
                        display_name(path.name),
                        book,
                        table_log=table_log,
                        corners=points(corners),
                        weights=weights,
                        standing=start,
                        progress=progress,
                    )
                cut_imported(folder, archive)
            except InputError as error:
                complain(error)
                failed = True
                continue
            hands = [hand for game in games for hand in archive.games.hand_ids(game)]
            _report(archive, display_name(path), hands, as_json)
    if failed:
        raise typer.Exit(BAD_INPUT)


def rejudge(
    hands: Annotated[list[int], Argument(metavar="HAND...", help="Ids, as in a replay's address.")],
    rules: Annotated[str, Option(help=_BOOK_HELP)],
    data: Data = Path("tenkame-data"),
    as_json: Json = False,
) -> None:
    """Judge stored hands again under another rule book. Staff's decisions stand."""
    from dashboard import NotFound
    from tenkame.service.data_folder import DataFolder

    folder, failed = DataFolder(data), False
    book = _rules(folder, rules)
    with folder.open_archive(create=False) as archive:
        for hand in hands:
            try:
                if not 0 < hand < 2**63:
                    raise NotFound("no-hand")
                archive.changes.rebook_hand(hand, book)
            except NotFound:
                complain(InputError(f"hand {hand}", "there is none in the archive"))
                failed = True
                continue
            _report(archive, f"hand {hand}", [hand], as_json)
    if failed:
        raise typer.Exit(BAD_INPUT)


def corrections(
    out: Annotated[Path, Argument(help="The folder for `tenkame train --corrections`.")],
    data: Data = Path("tenkame-data"),
) -> None:
    """Export the discards that staff renamed, as pictures to train on."""
    from tenkame.service.data_folder import DataFolder
    from tenkame.service.evidence.training_examples import export_corrections

    with DataFolder(data).open_archive(create=False) as archive:
        written, known = export_corrections(DataFolder(data), archive, out)
    rest = "; the others have no footage" if written < known else ""
    print(f"{out}: {written} of {known} corrections{rest}")


def _rules(folder: "DataFolder", name: str) -> "Rules":
    from tenkame.service.data_folder import checked_rules

    if not shipped_name(name) and Path(name).is_file():
        return checked_rules(display_name(Path(name).stem), Path(name))
    return folder.rules(name)


def _report(archive: "Archive", source: str, hands: list[int], as_json: bool) -> None:
    from dashboard import IncidentFilter

    incidents = [
        incident.model_dump(
            include={"id", "rule", "seat", "t", "hand", "hand_id", "certainty", "penalty", "status"}
        )
        for hand in hands
        for incident in archive.incidents.page(IncidentFilter(hand_id=hand, limit=500))[::-1]
    ]
    if as_json:
        print(json.dumps({"source": source, "hands": hands, "incidents": incidents}), flush=True)
    else:
        ids = f"{hands[0]} to {hands[-1]}" if len(hands) > 1 else hands[0]
        print(f"{source}: in the archive as hand {ids}; incidents: {len(incidents)}")
