"""`tenkame doctor`: tries each table as the service would, and says what to change."""

import math
import time
from contextlib import ExitStack

from dashboard import Check
from hardware import CameraProblem, InputError
from tenkame.service.config import CONFIG_FILE, Config, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.upkeep.checks import disk_check, table_checks
from tenkame.service.worker.messages import Message, Status
from tenkame.service.worker.supervisor import Supervisor

_ENOUGH_FRAMES, _TRY_S, _EXAMINE_WITHIN_S = 40, 9.0, 30.0


def examine(data: DataFolder) -> dict[str | None, list[Check]]:
    """The checks by table, with the disk's under None."""
    if not (data.path / CONFIG_FILE).exists():
        raise InputError(data.path, "there is no shop here; name its folder with --data")
    config = load_config(data.path)
    data.rules_of_tables(config)
    data.open_archive(check=True).close()
    with ExitStack() as stack:
        try:
            stack.enter_context(data.lock())
        except InputError:  # A USB camera or a link cannot be shared with the running service.
            statuses = data.left_statuses()
        else:
            statuses = _tried(data, config)
    checks: dict[str | None, list[Check]] = {s.table: table_checks(s) for s in statuses}
    return checks | {None: [disk_check(data.path, config.keep.free_gb, len(config.tables))]}


def _tried(data: DataFolder, config: Config) -> list[Status]:
    statuses = {
        table: Status(table=table, t=0, off=not own.watching, cause="worker-down")
        for table, own in config.tables.items()
    }
    first: dict[str, float] = {}

    def hear(message: Message) -> None:
        if isinstance(message, Status):
            statuses[message.table] = message
            first.setdefault(message.table, message.t)

    def told_enough(table: str) -> bool:
        status = statuses[table]
        fine = status.frames >= _ENOUGH_FRAMES and not status.cause and status.link != "lost"
        failed = status.problem not in (None, CameraProblem.NO_KEY_FRAME)
        refused = failed and status.link != "lost"
        return fine or refused or status.t > first.get(table, math.inf) + _TRY_S

    origin = time.monotonic()
    supervisors = [
        # An impossible free-space limit switches the recording off.
        Supervisor(data.job(config, table, origin).model_copy(update={"least_free": 1e18}), hear)
        for table, status in statuses.items()
        if not status.off
    ]
    try:
        while time.monotonic() < origin + _EXAMINE_WITHIN_S and not all(
            each.restarts or told_enough(each.job.table) for each in supervisors
        ):
            time.sleep(0.2)
        return list(statuses.values())
    finally:
        for supervisor in supervisors:
            supervisor.stop()
