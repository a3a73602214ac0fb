"""The shop's settings and its tables."""

from threading import Lock
from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, create_model

from dashboard.shop import Check, Name, ShopSettings, TableSettings
from dashboard.web.setting_changes import describe_changes
from dashboard.web.visit import Manager, Refusal, Staff, Visit
from referee.typed import look_alike_key, plain_text

router = APIRouter(prefix="/api", tags=["set-up"])
_STAFF_MAY_SET = {"watching", "chairs"}
# A change reads the settings and then writes them, so two at once would lose one of them.
_changing = Lock()


def _changes_to(model: type[BaseModel]) -> Any:
    """The same fields, any of which may be left out."""
    fields: dict[str, Any] = {
        name: (Annotated[field.annotation, *field.metadata, name], None)
        for name, field in model.model_fields.items()
    }
    return create_model(f"{model.__name__}Change", __config__=model.model_config, **fields)


_ShopChange, _TableChange = _changes_to(ShopSettings), _changes_to(TableSettings)


class Added(BaseModel):
    id: str


class Devices(BaseModel):
    """Each is the value to set, and a description."""

    cameras: list[tuple[str, str]]
    ports: list[tuple[str, str]]


@router.get("/settings")
def get_settings(visit: Staff) -> ShopSettings:
    return visit.settings


@router.patch("/settings")
def change_settings(visit: Manager, change: _ShopChange) -> ShopSettings:  # type: ignore[valid-type]
    given = BaseModel.model_dump(change, exclude_unset=True)
    with _changing:
        before = visit.shop.settings()
        visit.shop.change_settings(before.model_copy(update=given))
        after = visit.shop.settings()
    if changes := describe_changes(visit.say, "shop", before, after, given):
        visit.log("change-settings", subject=changes)
    return after


@router.get("/devices")
def list_devices(visit: Manager) -> Devices:
    return Devices(cameras=visit.shop.cameras(), ports=visit.shop.ports())


@router.post("/tables", status_code=201)
def add_table(visit: Manager, settings: TableSettings) -> Added:
    with _changing:
        settings = settings.model_copy(update=_checked(visit, None, settings.model_dump()))
        table = visit.shop.set_up_table(None, settings)
    visit.log("add-table", table, settings.name)
    return Added(id=table)


@router.get("/tables/{table}/settings")
def get_table_settings(visit: Manager, table: str) -> TableSettings:
    return visit.shop.table_settings(visit.table(table).id)


@router.patch("/tables/{table}/settings", status_code=204)
def change_table(visit: Staff, table: str, change: _TableChange) -> None:  # type: ignore[valid-type]
    """Staff may set `watching` and `chairs`; the rest is for managers."""
    given = BaseModel.model_dump(change, exclude_unset=True)
    if visit.account.role != "manager" and given.keys() - _STAFF_MAY_SET:
        raise Refusal(403, "managers-only")
    with _changing:
        before = visit.shop.table_settings(visit.table(table).id)
        given = {key: value for key, value in given.items() if value != getattr(before, key)}
        visit.shop.set_up_table(table, before.model_copy(update=_checked(visit, table, given)))
        after = visit.shop.table_settings(table)
    changes = [describe_changes(visit.say, "table", before, after, given)]
    if "camera" in given and before.camera == after.camera and "***" not in given["camera"]:
        changes.append(visit.say("field.new-camera-password"))  # Only the password changed.
    if given.keys() == {"watching"}:
        visit.log("switch-on" if given["watching"] else "switch-off", table)
    elif any(changes):
        visit.log("change-table", table, "; ".join(filter(None, changes)))


def _checked(visit: Visit, table: str | None, given: dict[str, Any]) -> dict[str, Any]:
    """A table's settings as they are to be stored. Raises Refusal, naming the field."""
    tidy = given | {key: given[key].strip() for key in ("name", "camera") if key in given}
    for key in tidy.keys() & {"name", "camera"}:
        if not tidy[key]:
            raise Refusal(422, "blank", field=key)
        if not plain_text(tidy[key]).isprintable():
            raise Refusal(422, "unprintable", field=key)
    others = {look_alike_key(each.name) for each in visit.shop.tables() if each.id != table}
    if "name" in tidy and look_alike_key(tidy["name"]) in others:
        raise Refusal(409, "table-name-taken", tidy["name"], field="name")
    for key in ("camera", "link_port"):
        # Convert full-width addresses and device names to ASCII. A file's name may really be
        # full-width, so it is kept.
        narrow = plain_text(tidy.get(key) or "").replace("。", ".").strip()
        if narrow.lower().startswith(("rtsp://", "rtsps://", "/dev/")):
            tidy[key] = narrow
    return tidy


@router.delete("/tables/{table}", status_code=204)
def remove_table(visit: Manager, table: str) -> None:
    """Remove a table. Its hands and incidents stay."""
    name = visit.table(table).name
    visit.shop.remove_table(table)
    visit.log("remove-table", table, name)


@router.get("/tables/{table}/checks")
def check_table(visit: Manager, table: str) -> list[Check]:
    return visit.shop.checks(visit.table(table).id)


@router.post("/tile-sets", status_code=204)
async def learn_tiles(visit: Manager, table: Name, layout: Name) -> None:
    """The body is a photo, up to 20 MB, of the table's tiles laid out in one of the layouts."""
    await run_in_threadpool(visit.table, table)
    await run_in_threadpool(visit.shop.learn_tiles, table, await visit.request.body(), layout)
    await run_in_threadpool(visit.log, "learn-tiles", table)
