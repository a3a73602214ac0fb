"""A box and the dashboard's PC, through a Mosquitto that limits packets as version 2.1 does."""

import random
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from dashboard import Archive
from referee import HandEnd, rule_book_text, store_events
from tenkame.service.boxes import hub as hub_module
from tenkame.service.boxes import parts
from tenkame.service.boxes.box import Box
from tenkame.service.boxes.hub import Hub
from tenkame.service.config import Config
from tenkame.service.data_folder import DataFolder
from tenkame.service.intake import store
from tenkame.service.status_board import Board
from tenkame.service.worker.messages import MESSAGE, Clip, ClipWanted, Play, Status
from tests.dashboard.shop import pressed_by
from tests.support.live import Server, free_port, until
from tests.support.stored import decide, incidents

RELEASED = Path(__file__).with_name("written_by_ca58392")
LONG = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def pcs(tmp_path):
    """Neither has been started."""
    with ExitStack() as stack:
        pcs = SimpleNamespace(port=free_port(), board=Board(), folder=tmp_path)
        for name in ("hub", "box"):
            (tmp_path / name).mkdir()
            setattr(pcs, f"{name}_archive", stack.enter_context(Archive(tmp_path / name)))
        broker = {"host": "127.0.0.1", "port": pcs.port}
        config = Config.model_validate({"version": 1, "broker": broker})
        pcs.hub = Hub(lambda: config, DataFolder(tmp_path / "hub"), pcs.hub_archive, Board())
        own = config.broker.model_copy(update={"box": "up"})
        pcs.box = Box(own, DataFolder(tmp_path / "box"), pcs.box_archive, pcs.board, Mock(), Mock())
        yield pcs


def hand(swept=False, **more):
    story = pressed_by(2)
    if swept:
        story.add(HandEnd)
    seen = {"events": store_events(story.log), "rules": ("yonma", rule_book_text("yonma"))}
    revision = 2 if swept else 1
    return Play(
        table="1", key="a", revision=revision, finished=swept, date=time.time(), **seen, **more
    )


def cut_clips(pcs):
    """Each video ends with the word for what the cutter was told to show."""
    for task in pcs.box.tasks():
        cut = task.cut(files := Path(mkdtemp(dir=pcs.folder)))
        (files / "clip.mp4").write_bytes(LONG + (b"open" if cut.open_until else b"masked"))
        for index in range(len(cut.moments)):
            (files / f"{index}.jpg").write_bytes(b"still")
        task.take(files)


def test_a_long_hand_and_a_long_clip_cross_and_the_clip_opens_after_the_hand(
    pcs, program, tmp_path, monkeypatch
):
    monkeypatch.setattr(hub_module, "_ASK_AGAIN_S", 1.0)
    (conf := tmp_path / "mosquitto.conf").write_text(
        f"listener {pcs.port} 127.0.0.1\nallow_anonymous true\nmax_packet_size 2000000\n"
    )

    def clip_states():
        pcs.board.hear(Status(table="1", t=1000))
        cut_clips(pcs)
        return [incident.clip_state for incident in incidents(pcs.hub_archive)]

    with ExitStack() as stack:
        stack.enter_context(Server([program("mosquitto"), "-c", conf], pcs.port))
        for end in (pcs.hub, pcs.box):
            end.start()
            stack.callback(end.stop)
        for state, play in (("masked", hand()), ("open", hand(swept=True))):
            store(pcs.box_archive, play)
            # Any field can make a hand long. This one is ignored where it arrives.
            long = play.model_dump_json().encode()[:-1] + b',"more":"' + LONG.hex().encode() + b'"}'
            pcs.box_archive.relay.queue("1", "a", long)
            until(lambda state=state: clip_states() == [state], 30, clip_states)
            folder = pcs.hub_archive.evidence.folder(1, masked=state == "masked")
            assert (folder / "clip.mp4").read_bytes() == LONG + state.encode()
        until(lambda: not pcs.box_archive.relay.heads(), 10)


def test_a_box_unmasks_nothing_until_its_own_archive_says_that_the_hand_is_over(pcs, tmp_path):
    def unmasked_until(t, **more):
        pcs.box._asked.clear()
        asked = ClipWanted(table="up.1", incident=1, start=0, end=9, moments=[], open_until=t)
        pcs.box._hear("up", asked.model_copy(update=more))
        return [task.cut(tmp_path).open_until for task in pcs.box.tasks()]

    assert unmasked_until(5) == [None]
    store(pcs.box_archive, hand())
    assert (unmasked_until(1), unmasked_until(1, has_masked=True)) == ([None], [])
    store(pcs.box_archive, hand(swept=True))
    end = pcs.box_archive.hands.get(1).end
    assert (unmasked_until(end), unmasked_until(end + 1)) == ([end], [None])


def test_the_dashboard_refuses_an_unmasked_clip_of_a_hand_in_play(pcs):
    pcs.hub._hear("up", Status(table="1", t=1000))
    pcs.hub._hear("up", hand())
    asked = ClipWanted(table="1", incident=1, start=0, end=9, moments=[], open_until=9)
    with pytest.raises(ValueError, match="before its hand was over"):
        pcs.hub._hear("up", Clip(table="1", wanted=asked, is_open=True, video=b"open"))
    assert incidents(pcs.hub_archive)[0].clip_state == "wanted"


def test_a_clip_that_is_too_long_to_send_is_answered_as_missing(pcs):
    pcs.box.broker.send = send = Mock()
    pcs.box._hear("up", ClipWanted(table="up.1", incident=1, start=0, end=9000, moments=[]))
    assert send.call_args.args[1].video is None


def released(name):
    return [MESSAGE.validate_json(line) for line in (RELEASED / name).read_bytes().splitlines()]


def test_messages_written_by_the_last_release_are_understood(pcs, tmp_path):
    for message in released("up.jsonl"):
        pcs.hub._hear("up", message)
    (incident,) = incidents(pcs.hub_archive)
    assert (incident.table, incident.seat, incident.clip_state) == ("up.1", 2, "masked")
    assert pcs.hub._board.picture("up.1", whole=False) == b"\xff\xd8jpeg"
    assert len(pcs.hub_archive.spells.between("up.1", 0, 99)) == 1

    store(pcs.box_archive, released("up.jsonl")[3])
    for message in released("down.jsonl"):
        pcs.box._hear("up", message)
    (incident,) = incidents(pcs.box_archive)
    assert (incident.status, incident.decisions[0].note) == ("confirmed", "常連さん")
    assert [task.cut(tmp_path).open_until for task in pcs.box.tasks()] == [None]


def test_a_ruling_goes_to_a_box_with_its_note_empty(pcs):
    store(pcs.hub_archive, hand())
    decide(pcs.hub_archive, 1, "confirm", note="常連さん")
    pcs.hub_archive.relay.queue_rulings(message := Mock(return_value=None))
    # A box of the last release needs the key.
    assert [past["note"] for past in message.call_args.args[1]["decisions"]] == [None]


def test_parts_make_the_message_in_any_order_and_with_repeats(monkeypatch):
    monkeypatch.setattr(parts, "_PART_CHARACTERS", 7)
    chance = random.Random(1)
    for length in range(8, 100):
        message = "".join(chance.choices('a"\\\n卓🀄', k=length)).encode()
        *others, last = chance.sample(sent := parts.packets("kept", message), len(sent))
        joiner = parts.Joiner()
        assert [joiner.add("up", part) for _, part in others * 2] == [None] * 2 * len(others)
        assert joiner.add("another-box", last[1]) is None
        assert joiner.add("up", last[1]) == ("kept", message)
