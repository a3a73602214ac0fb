import time

import pytest

from dashboard import Archive
from referee import rule_book_text, store_events
from tenkame._service._board import Board
from tenkame._service._config import Config
from tenkame._service._folder import DataFolder
from tenkame._service._hub import Hub
from tenkame._service._messages import Play, Status
from tests.dashboard.shop import pressed_by
from tests.dashboard.stored import incidents
from tests.tenkame.live import free_port, until


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path) as archive:
        yield archive


@pytest.fixture
def hub(tmp_path, archive):
    broker = {"host": "127.0.0.1", "port": free_port()}
    config = Config.model_validate({"version": 1, "broker": broker})
    return Hub(lambda: config, DataFolder(tmp_path), archive, Board())


def test_a_box_whose_date_is_wrong_still_raises_its_alerts(hub, archive):
    log, wrong = pressed_by(2).log, time.time() - 9 * 3600
    now = log[-1].when.t
    hub._hear("upstairs", Status(table="1", t=now, date=wrong))
    hand = {"events": store_events(log), "rules": ("yonma", rule_book_text("yonma"))}
    hub._hear(
        "upstairs", Play(table="1", key="a", revision=1, finished=False, date=wrong - now, **hand)
    )
    assert [a.id for a in archive.tallies.alerts(time.time() - 60)] == [incidents(archive)[0].id]


def test_a_broker_that_is_not_there_is_named_in_the_log(hub, caplog):
    hub.start()
    try:
        until(lambda: "cannot be reached" in caplog.text and "refused" in caplog.text, 10)
    finally:
        hub.stop()
