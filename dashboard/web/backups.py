"""The routes of nightly backups. A demo has none."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from dashboard.backups import BackupError, Backups, BackupSettings, BackupStatus
from dashboard.web.render import render
from dashboard.web.setting_changes import describe_changes
from dashboard.web.visit import Manager, Refusal, Visit

router = APIRouter(tags=["backups"])


def _backups(visit: Visit) -> Backups:
    assert visit.site.backups
    return visit.site.backups


@router.get("/api/backups")
def get_backups(visit: Manager) -> BackupStatus:
    return _backups(visit).status()


@router.patch("/api/backups")
def change_backups(visit: Manager, change: BackupSettings) -> BackupStatus:
    """Only the fields that are given change. The first backup to a new folder starts at once."""
    before = _backups(visit).status()
    given = change.model_dump(exclude_unset=True)
    try:
        _backups(visit).change(BackupSettings(**before.model_dump() | given))
    except BackupError as error:
        raise Refusal(400, f"backup-{error.problem}", field="folder") from error
    after = _backups(visit).status()
    if changes := describe_changes(visit.say, "backup", before, after, given):
        visit.log("change-backups", subject=changes)
    return after


@router.post("/api/backups", status_code=202)
def back_up_now(visit: Manager) -> BackupStatus:
    """Start a backup now. It is done when `running` turns false."""
    if _backups(visit).status().folder is None:
        raise Refusal(409, "backup-off")
    _backups(visit).start_now()
    visit.log("back-up")
    return _backups(visit).status()


@router.get("/settings/backups", include_in_schema=False)
def backups_page(visit: Manager) -> HTMLResponse:
    backups = _backups(visit)
    return render(visit, "settings/backups", status=backups.status(), disks=backups.disks())
