"""The commands about rules: rule books, and what a hand is worth."""

import json
import sys
from typing import Annotated

import typer
from typer import Argument, Option

import tenkame
from hardware import InputError
from referee import SHIPPED_BOOKS, rule_book_text
from tenkame.cli.options import BAD_INPUT, Json, Rules, complain
from tenkame.cli.output import show_fouls, show_score
from tenkame.inputs import display_name, rule_book

books = typer.Typer(help="List, show and check rule books.", rich_markup_mode=None)

_Book = Annotated[str, Argument(metavar="BOOK", help="A shipped name, or a TOML file.")]
_Melds = Annotated[list[str] | None, Option(metavar="TILES", help="A meld; may be repeated.")]
_Indicators = Annotated[
    list[str] | None, Option(metavar="TILE", help="An indicator; may be repeated.")
]


@books.callback(invoke_without_command=True)
def _rules(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_books()


@books.command("list")
def list_books() -> None:
    """Name the shipped rule books."""
    for name in SHIPPED_BOOKS:
        print(f"{name:<8}{rule_book_text(name).split('.')[0].removeprefix('# ')}")


@books.command()
def show(book: _Book) -> None:
    """Print a rule book as TOML, to copy and edit."""
    rule_book(book)
    sys.stdout.buffer.write(rule_book_text(book).encode())


@books.command()
def fouls(book: _Book, japanese: Annotated[bool, Option("--japanese")] = False) -> None:
    """Print every foul with its penalty under a rule book."""
    show_fouls(rule_book(book), "ja" if japanese else "en")


@books.command()
def check(names: Annotated[list[str], Argument(metavar="BOOK...")]) -> None:
    """Say whether rule books can be used, and if not, why."""
    failed = False
    for name in names:
        try:
            rule_book(name)
            print(f"{display_name(name)}: OK")
        except InputError as error:
            complain(error)
            failed = True
    raise typer.Exit(BAD_INPUT if failed else 0)


def score(
    hand: Annotated[list[str], Argument(metavar="TILES", help="Concealed, like 234m406p11z.")],
    win: Annotated[str, Option(metavar="TILE", help="The winning tile.")],
    rules: Rules = "yonma",
    chi: _Melds = None,
    pon: _Melds = None,
    kan: _Melds = None,
    ankan: _Melds = None,
    tsumo: Annotated[bool, Option("--tsumo")] = False,
    riichi: Annotated[bool, Option("--riichi")] = False,
    double_riichi: Annotated[bool, Option("--double-riichi")] = False,
    open_riichi: Annotated[bool, Option("--open-riichi")] = False,
    ippatsu: Annotated[bool, Option("--ippatsu")] = False,
    rinshan: Annotated[bool, Option("--rinshan")] = False,
    chankan: Annotated[bool, Option("--chankan")] = False,
    last_tile: Annotated[bool, Option("--last-tile", help="Haitei or houtei.")] = False,
    first_turn: Annotated[bool, Option("--first-turn", help="Tenhou, chiihou or renhou.")] = False,
    seat: Annotated[str, Option(help="The winner's wind; E deals.")] = "S",
    round_wind: Annotated[str, Option("--round")] = "E",
    dora: _Indicators = None,
    ura: _Indicators = None,
    flowers: Annotated[str, Option(metavar="N")] = "0",
    norths: Annotated[str, Option(metavar="N", help="Set aside, under tenhou.")] = "0",
    honba: Annotated[str, Option(metavar="N", help="Counters.")] = "0",
    players: Annotated[str | None, Option(metavar="3|4")] = None,
    as_json: Json = False,
) -> None:
    """Give a winning hand's value, with its yaku, payments and chips."""
    report = tenkame.score(
        " ".join(hand),
        win,
        rules=rules,
        chi=chi or (),
        pon=pon or (),
        kan=kan or (),
        ankan=ankan or (),
        tsumo=tsumo,
        riichi=riichi,
        double_riichi=double_riichi,
        open_riichi=open_riichi,
        ippatsu=ippatsu,
        rinshan=rinshan,
        chankan=chankan,
        last_tile=last_tile,
        first_turn=first_turn,
        seat=seat,
        round_wind=round_wind,
        dora=dora or (),
        ura=ura or (),
        flowers=flowers,
        norths=norths,
        honba=honba,
        players=players,
    )
    if as_json:
        print(json.dumps(report))
    else:
        show_score(report)
