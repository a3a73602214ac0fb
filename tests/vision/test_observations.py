"""The observation log: its format, and that it holds all that judging needs."""

import gzip
import json
import random
from dataclasses import replace
from itertools import takewhile

import pytest

from hardware import InputError, VideoFile, write_video
from referee import When, load_rule_book
from tenkame.video import watch_video
from vision import Watcher, observations, retell_log
from vision.observations import (
    Absence,
    BlindSpell,
    ConsoleRise,
    Count,
    HandLog,
    Log,
    LogError,
    Look,
    Move,
    Reach,
    Stick,
    Touch,
    Track,
    WallVisit,
    looks_like_log,
    read_log,
    write_log,
)


def any_log(seed):
    pick, ids = random.Random(seed), iter(range(1000))

    def t():
        return round(pick.uniform(0, 100), 3)

    def when():
        earliest, best, latest = sorted(t() for _ in range(3))
        return When(best, earliest, latest)

    def place():
        return pick.uniform(-350, 350), pick.uniform(-350, 350)

    def seat():
        return pick.randrange(4)

    def some(make, least=0):
        return tuple(make() for _ in range(pick.randint(least, 3)))

    def look():
        names = some(lambda: (pick.choice(["1m", "5sr", "back", "P"]), pick.random() / 4), 1)
        return Look(t(), place(), pick.uniform(0, 180), names, pick.random() / 4)

    def track():
        absences = some(lambda: Absence(Move(when()), t(), pick.choice([None, t()]), None))
        arrival = pick.choice([None, Move(when(), seat())])
        return Track(next(ids), tuple(sorted(some(look, 1))), arrival, absences)

    def hand():
        return HandLog(
            start=0,
            now=100,
            swept=pick.random() < 0.5,
            seated=some(seat),
            tracks=some(track),
            touches=some(lambda: Touch(next(ids), seat(), place(), t(), t())),
            visits=some(lambda: WallVisit(next(ids), place(), when(), 9, some(seat), (), t())),
            reaches=some(lambda: Reach(next(ids), seat(), place(), when(), some(t))),
            counts=some(lambda: Count(next(ids), seat(), t(), 13)),
            sticks=some(lambda: Stick(next(ids), seat(), t(), t())),
            rises=some(lambda: ConsoleRise(next(ids), when())),
            blind=some(lambda: BlindSpell(t(), t())),
        )

    return Log(hands=some(hand, 1), blind=some(lambda: BlindSpell(t(), t())))


@pytest.mark.parametrize("compressed", [False, True])
def test_any_log_reads_back_the_same(compressed):
    for seed in range(40):
        data = write_log(log := any_log(seed), compressed=compressed)
        assert looks_like_log(data[:4096])
        assert read_log(data) == log


def test_a_log_saved_again_by_an_editor_is_the_same():
    log = any_log(1)
    text = json.dumps(json.loads(write_log(log)), indent=2).replace("\n", "\r\n")
    assert looks_like_log(text.encode("utf-8-sig"))
    assert read_log(text.encode("utf-8-sig")) == log


def test_a_damaged_log_is_refused_or_can_still_be_told():
    pick, refused = random.Random(0), 0
    for seed in range(200):
        data = bytearray(write_log(any_log(seed), compressed=seed % 4 == 0))
        at = pick.randrange(len(data))
        data[at : at + pick.choice([1, 1, 1, 5000])] = pick.choice([b"", b"9", b"e99", b"[", b"-"])
        try:
            log = read_log(bytes(data))
        except LogError:
            refused += 1
        else:
            retell_log(log, load_rule_book("yonma"))
    assert 100 < refused < 200


def test_a_later_version_is_named_as_that():
    with pytest.raises(LogError, match="of version 2"):
        read_log(b'{"format": "tenkame-observations", "version": 2, "hands": "other"}')


def test_a_log_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(observations, "MAX_LOG_BYTES", 2**20)
    with pytest.raises(LogError, match="1 MB at most"):
        read_log(gzip.compress(write_log(any_log(0)) + b" " * 2**21))


def test_two_reports_cannot_share_an_id():
    hand = HandLog(0, 1, counts=(Count(1, 0, 0, 13),), sticks=(Stick(1, 0, 0, 0),))
    with pytest.raises(LogError, match="same id"):
        read_log(write_log(Log(hands=(hand,))))


def test_a_log_gives_the_events_of_its_video(tmp_path, demo_video):
    book, clip, log = load_rule_book("yonma"), tmp_path / "a.mp4", tmp_path / "卓.json.gz"
    with VideoFile(demo_video) as video:
        frames = takewhile(lambda frame: frame.t < 8, video.frames())
        write_video(clip, ((frame.t, frame.image()) for frame in frames), rate=video.rate)
    seen = watch_video(clip, book, observations=log)
    assert "dahai" in [event.type for event in seen]
    told = watch_video(log, book)
    assert (told, [event.id for event in told]) == (seen, [event.id for event in seen])
    with pytest.raises(InputError, match="has no pictures"):
        watch_video(log, book, annotate=tmp_path / "b.mp4")
    with pytest.raises(InputError, match="folder that exists"):
        watch_video(clip, book, observations=tmp_path / "missing" / "a.json")


def test_a_log_as_of_a_moment_is_what_was_known_then(reader, demo_video):
    watcher, earlier = Watcher(reader), None
    with VideoFile(demo_video) as video:
        for frame in takewhile(lambda frame: frame.t < 12, video.frames()):
            watcher.see(frame)
            earlier = watcher.hand_log() if frame.t < 8 else earlier
    later = watcher.hand_log()
    assert len(later.tracks) > len(earlier.tracks)
    then = later.as_of(earlier.now)
    assert replace(then, touches=(), seated=()) == replace(earlier, touches=(), seated=())
