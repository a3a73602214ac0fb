import time
from unittest.mock import Mock

import pytest

from dashboard import Archive
from referee import rule_book_text, store_events
from tenkame.service.boxes import hub as hub_module
from tenkame.service.boxes.hub import Hub
from tenkame.service.config import Config
from tenkame.service.data_folder import DataFolder
from tenkame.service.status_board import Board
from tenkame.service.worker.messages import Play, Status
from tests.dashboard.shop import pressed_by
from tests.support.live import free_port, until
from tests.support.stored import incidents


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path) as archive:
        yield archive


@pytest.fixture
def hub(tmp_path, archive):
    broker = {"host": "127.0.0.1", "port": free_port()}
    config = Config.model_validate({"version": 1, "broker": broker})
    return Hub(lambda: config, DataFolder(tmp_path), archive, Board())


def acknowledges(hub, message):
    client, heard = Mock(), Mock(topic="tenkame/boxes/upstairs/up/kept")
    heard.payload = message.model_dump_json().encode()
    hub.broker._heard(client, None, heard)
    return client.publish.called


def chombo(date):
    """A hand whose last move is at this date, and the time of that on its table's clock."""
    log = pressed_by(2).log
    now = log[-1].when.t
    hand = {"events": store_events(log), "rules": ("yonma", rule_book_text("yonma"))}
    return Play(table="1", key="a", revision=1, finished=False, date=date - now, **hand), now


def test_a_box_whose_date_is_wrong_raises_its_alerts_even_if_they_come_before_its_status(
    hub, archive
):
    play, now = chombo(wrong := time.time() - 9 * 3600)
    assert not acknowledges(hub, play)
    hub._hear("upstairs", Status(table="1", t=now, date=wrong))
    assert acknowledges(hub, play)
    assert [a.id for a in archive.tallies.alerts(time.time() - 60)] == [incidents(archive)[0].id]


def test_a_box_that_sends_no_status_is_not_kept_waiting(hub, archive, monkeypatch):
    monkeypatch.setattr(hub_module, "_STATUS_WITHIN_S", 0.2)
    until(lambda: acknowledges(hub, chombo(time.time())[0]), 5)
    assert len(incidents(archive)) == 1


def test_a_box_is_asked_again_at_once_for_a_clip_that_someone_opens(hub, archive):
    play, now = chombo(time.time())
    hub._hear("upstairs", Status(table="1", t=now + 10))
    hub._hear("upstairs", play)
    hub.broker.send = send = Mock()
    for opened in (False, False, True, True):
        if opened:
            hub.hurry(incidents(archive)[0].id)
        hub._ask_for_clips()
    assert [call.args[1].hurry for call in send.call_args_list] == [False, True]


def test_a_broker_that_is_not_there_is_named_in_the_log(hub, caplog):
    hub.start()
    try:
        until(lambda: "cannot be reached" in caplog.text and "refused" in caplog.text, 10)
    finally:
        hub.stop()


def test_the_lamp_is_published_as_soon_as_the_broker_is_reached_or_reached_again(hub):
    hub.broker = Mock()
    for hub.broker.connected in (False, True, True, False, True):
        hub._relay()
    assert hub.broker.announce.call_count == 2
