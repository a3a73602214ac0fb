"""The shop's rule books: read, changed with a preview, copied, renamed, deleted and put back."""

from hashlib import sha256
from threading import Lock
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from dashboard.errors import NotFound
from dashboard.shop import BOOK_NAME, Name
from dashboard.web.rule_words import RuleWords
from dashboard.web.visit import Manager, Refusal, Staff, Visit
from referee import SHIPPED_BOOKS, Penalty, RuleBookError, parse_rule_book
from referee.rules.controls import control_for, differences, settings_of
from referee.rules.editing import BadSetting, with_settings
from referee.typed import look_alike_key

router = APIRouter(prefix="/api/rule-books", tags=["rule books"])
_LONGEST_LOG_LINE = 1000
# A change reads a book and then writes it, so two at once would lose one of them.
_changing = Lock()


class Book(BaseModel):
    name: Name
    text: str


class BookInFull(BaseModel):
    name: str
    text: str
    version: str  # Changes whenever the text does.
    settings: dict[str, Any]  # By dotted key, like "scoring.counter".


class Penalties(BaseModel):
    name: Name  # To save it under.
    base: Name
    penalties: dict[Name, Penalty | Literal["allowed"]]  # By "foul", or by "foul.cause".


class Edit(BaseModel):
    base: str
    name: str  # The base's own, to change it; or a new one, to save a copy.
    settings: Annotated[dict[str, Any], Field(max_length=400)] = {}  # Only those that change.
    text: str | None = None  # In place of the base's text, before `settings` are applied.
    version: str | None = None  # Of the text that `text` was edited from.
    tables: Annotated[list[Name], Field(max_length=100)] = []  # To put on this book.
    preview: bool = False  # Say what would change, and save nothing.


class Change(BaseModel):
    key: str
    label: str  # These three are in the visitor's language.
    before: str
    after: str


class Edited(BaseModel):
    name: str
    changes: list[Change]
    text_changes: bool  # Also true where only comments or layout do.


class NewName(BaseModel):
    name: str


class Version(BaseModel):
    id: int
    replaced_at: float
    changes: list[Change]  # What restoring it would change.


@router.get("")
def list_rule_books(visit: Staff) -> list[str]:
    return visit.shop.rule_books()


@router.get("/{name}")
def get_rule_book(visit: Staff, name: str) -> BookInFull:
    text = visit.rules(name).text
    settings = settings_of(parse_rule_book(text))
    return BookInFull(name=name, text=text, version=_version_of(text), settings=settings)


@router.post("")
def save_rule_book(visit: Manager, book: Book) -> Book:
    """Add or replace one of the shop's own. Tables that use it do so from their next hand."""
    text = _tidy(book.text)
    with _changing:
        exists = book.name in visit.shop.rule_books()
        name = book.name if exists else _free_name(visit, book.name)
        _save(visit, name, text, visit.rules(name).text if exists else text)
    return Book(name=name, text=text)


@router.post("/penalties")
def save_penalties(visit: Manager, given: Penalties) -> Book:
    """Save `base` with other penalties. Its comments and other settings stay as they are."""
    changes = {}
    for key, penalty in given.penalties.items():
        rule, _, cause = key.partition(".")
        changes[f"fouls.{rule}.when.{cause}" if cause else f"fouls.{rule}.penalty"] = penalty
    try:
        text = with_settings(visit.rules(given.base).text, changes)
    except BadSetting as error:
        raise Refusal(422, "invalid", error.key, field="penalties") from error
    return save_rule_book(visit, Book(name=given.name, text=text))


@router.post("/edits")
def edit_rule_book(visit: Manager, edit: Edit) -> Edited:
    """Change a rule book, or preview the change.

    Settings that are not named keep their current values.
    """
    with _changing:
        before = visit.rules(edit.base).text
        in_place = edit.name == edit.base and edit.base not in SHIPPED_BOOKS
        name = edit.name if in_place else _free_name(visit, edit.name)
        if edit.text is not None and edit.version != _version_of(before):
            raise Refusal(409, "book-changed", field="text")
        try:
            text = with_settings(before if edit.text is None else _tidy(edit.text), edit.settings)
        except BadSetting as error:
            raise _bad_setting(visit, error.key, field=error.key) from error
        except RuleBookError as error:
            if error.code == "bad-value" and error.field and control_for(error.field):
                raise _bad_setting(visit, error.field, field="text") from error
            error.field = "text"
            raise
        tables = {table: visit.shop.table_settings(visit.table(table).id) for table in edit.tables}
        if not edit.preview:
            _save(visit, name, text, before)
            for table, settings in tables.items():
                visit.shop.set_up_table(table, settings.model_copy(update={"rules": name}))
                visit.log("pick-rules", table, f"{visit.say.book(settings.rules)} → {name}")
    return Edited(name=name, changes=_changes(visit, before, text), text_changes=text != before)


@router.post("/{name}/copies")
def copy_rule_book(visit: Manager, name: str, given: NewName) -> NewName:
    with _changing:
        text, copy = visit.rules(name).text, _free_name(visit, given.name)
        visit.shop.save_rule_book(copy, text)
    visit.log("copy-rules", subject=f"{visit.say.book(name)} → {copy}")
    return NewName(name=copy)


@router.patch("/{name}")
def rename_rule_book(visit: Manager, name: str, given: NewName) -> NewName:
    """Rename a rule book. The tables that use it follow."""
    with _changing:
        if (new_name := " ".join(given.name.split())) != _own(visit, name):
            visit.shop.rename_rule_book(name, _free_name(visit, new_name, leaving=name))
            visit.log("rename-rules", subject=f"{name} → {new_name}")
    return NewName(name=new_name)


@router.delete("/{name}", status_code=204)
def delete_rule_book(visit: Manager, name: str) -> None:
    """Delete a rule book. 409 while a table uses it.

    Hands that were played under it keep their copy.
    """
    with _changing:
        if users := tables_using(visit, _own(visit, name)):
            raise Refusal(409, "book-in-use", ", ".join(map(visit.table_name, users)))
        visit.shop.remove_rule_book(name)
    visit.log("delete-rules", subject=name)


@router.get("/{name}/versions")
def list_versions(visit: Manager, name: str) -> list[Version]:
    """A rule book's earlier versions, newest first."""
    now = visit.rules(name).text
    versions = {} if name in SHIPPED_BOOKS else visit.shop.rule_book_versions(name)
    return [
        Version(id=stamp, replaced_at=stamp / 1000, changes=_changes(visit, now, text))
        for stamp, text in versions.items()
    ]


@router.post("/{name}/versions/{version}/restore", status_code=204)
def restore_version(visit: Manager, name: str, version: int) -> None:
    """Restore an earlier version. The text that it replaces is kept as a version too."""
    with _changing:
        if (text := visit.shop.rule_book_versions(_own(visit, name)).get(version)) is None:
            raise NotFound("no-book")
        _save(visit, name, text, visit.rules(name).text)


def tables_using(visit: Visit, name: str) -> list[str]:
    """This PC's tables that use a rule book. A box has its own rule books."""
    local = (table.id for table in visit.tables.values() if not table.box)
    return [table for table in local if visit.shop.table_settings(table).rules == name]


def is_taken(visit: Visit, name: str, leaving: str | None = None) -> bool:
    """Whether a book's name or label matches this name, ignoring case, width and spaces."""
    others = [other for other in visit.shop.rule_books() if other != leaving]
    return look_alike_key(name) in map(look_alike_key, [*others, *map(visit.say.book, others)])


def _bad_setting(visit: Visit, key: str, field: str) -> Refusal:
    """Names the setting as the form labels it, and says what it accepts."""
    words = RuleWords(visit.say)
    if not (control := control_for(key)):
        return Refusal(422, "invalid", key, field=field)
    return Refusal(422, "bad-setting", words.title(key), words.wanted(control), field=field)


def _free_name(visit: Visit, typed: str, leaving: str | None = None) -> str:
    if not BOOK_NAME.fullmatch(name := " ".join(typed.split())):
        raise Refusal(422, "book-name", field="name")
    if is_taken(visit, name, leaving):
        raise Refusal(409, "book-name-taken", name, field="name")
    return name


def _own(visit: Visit, name: str) -> str:
    if name in SHIPPED_BOOKS:
        raise Refusal(409, "book-shipped")
    if name not in visit.shop.rule_books():
        raise NotFound("no-book")
    return name


def _tidy(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _version_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _changes(visit: Visit, before: str, after: str) -> list[Change]:
    words = RuleWords(visit.say)
    return [
        Change(
            key=key, label=words.title(key), before=words.value(key, a), after=words.value(key, b)
        )
        for key, (a, b) in differences(parse_rule_book(before), parse_rule_book(after)).items()
    ]


def _save(visit: Visit, name: str, text: str, before: str) -> None:
    changes = _changes(visit, before, text)
    visit.shop.save_rule_book(name, text)
    told = [name, *(f"{change.label}: {change.before} → {change.after}" for change in changes)]
    visit.log("save-rules", subject="; ".join(told)[:_LONGEST_LOG_LINE])
