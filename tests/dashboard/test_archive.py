import sqlite3
import time
from dataclasses import replace

import pytest

from dashboard import (
    ARCHIVE_FILE,
    Archive,
    ArchiveError,
    Conflict,
    Decision,
    Filter,
    Rules,
    Spell,
    Standing,
)
from referee import When
from tests.dashboard.shop import won
from tests.support.stored import correct, decide, incidents, report, rules
from tests.support.story import Story


@pytest.fixture
def archive(tmp_path):
    (tmp_path / "天カメ").mkdir()
    with Archive(tmp_path / "天カメ") as opened:
        yield opened


def pressed_by(seat):
    return Story().discards(0).turn(1).presses(seat)


def later(story, seconds):
    story.log = [replace(e, when=When.at(e.when.t + seconds)) for e in story.log]
    story.t += seconds
    return story


def scores(archive):
    return archive.games.latest("1").standing.scores


def test_a_hand_told_again_and_again_has_each_incident_once(archive):
    first = report(archive, pressed_by(2))
    (incident,) = incidents(archive)
    report(archive, later(pressed_by(2), 0.4), swept=True)
    archive.hands.store(first)
    (again,) = incidents(archive)
    assert (again.id, again.t) == (incident.id, pytest.approx(incident.t + 0.4))
    assert [hand.over for hand in archive.hands.page(Filter())] == [True]


def test_an_incident_that_hindsight_removes_is_withdrawn_unless_staff_confirmed_it(archive):
    for table in "12":
        report(archive, pressed_by(2), key=table, table=table)
    decide(archive, incidents(archive, table="2")[0].id, "confirm")
    for table in "12":
        report(archive, Story().discards(0).turn(1).turn(2), key=table, table=table)
    assert [(i.table, i.status) for i in incidents(archive)] == [("2", "confirmed")]
    assert [i.table for i in incidents(archive, status="withdrawn")] == ["1"]
    assert archive.hands.page(Filter(table="2"))[0].deltas == [4000, 2000, -8000, 2000]


def test_only_a_confirmed_penalty_reaches_the_score_and_undo_takes_it_back(archive):
    archive.games.start("1", rules(), ["東", "南"])
    report(archive, pressed_by(2), swept=True)
    (incident,) = incidents(archive)
    assert incident.payments == [4000, 2000, -8000, 2000]
    assert scores(archive) == (25000,) * 4
    decide(archive, incident.id, "confirm")
    assert scores(archive) == (29000, 27000, 17000, 27000)
    assert decide(archive, incident.id, "confirm", seat=0).payments == [-12000, 4000, 4000, 4000]
    assert scores(archive) == (13000, 29000, 29000, 29000)
    assert decide(archive, incident.id, "undo").seat == 2
    undone = decide(archive, incident.id, "undo", who="manager")
    assert (undone.status, scores(archive)) == ("open", (25000,) * 4)
    assert [d.who for d in undone.decisions] == ["staff", "staff", "staff", "manager"]
    with pytest.raises(ArchiveError, match="nothing to undo"):
        decide(archive, incident.id, "undo")


def test_a_ruling_on_an_earlier_hand_carries_into_the_later_ones(archive):
    archive.games.start("1", rules(), [])
    report(archive, pressed_by(2), swept=True)
    report(archive, later(Story().discards(0), 60), key="next")
    assert archive.games.latest("1").stale
    decide(archive, incidents(archive)[0].id, "confirm")
    game = archive.games.latest("1")
    assert (game.stale, game.standing.honba, game.standing.scores[2]) == (False, 1, 17000)
    assert game.hands[-1].turn == 1


def test_a_dismissal_follows_its_incident_when_the_time_is_revised(archive):
    report(archive, pressed_by(2))
    decide(archive, incidents(archive)[0].id, "dismiss")
    report(archive, later(pressed_by(2), 0.5), swept=True)
    assert [i.status for i in incidents(archive)] == ["dismissed"]


def test_two_staff_cannot_overwrite_each_other_unawares(archive):
    report(archive, pressed_by(2))
    (seen,) = incidents(archive)
    archive.incidents.decide(seen.id, Decision(action="dismiss"), "a", seen.version)
    with pytest.raises(Conflict):
        archive.incidents.decide(seen.id, Decision(action="confirm"), "b", seen.version)
    assert incidents(archive)[0].status == "dismissed"


def test_a_press_by_nobody_known_needs_a_seat_to_be_confirmed(archive):
    report(archive, pressed_by(None))
    with pytest.raises(ArchiveError, match="choose the seat"):
        decide(archive, incidents(archive)[0].id, "confirm")
    assert incidents(archive)[0].decisions == []


def test_a_foul_that_staff_enter_is_put_in_force_once(archive):
    story = Story().discards(0, "5m").turn(1, "1p")
    report(archive, story)
    entered = archive.incidents.enter("1", story.t + 1, rules(), rule="empty-call", seat=3, who="a")
    report(archive, story.turn(2))
    assert [(i.id, i.status, i.penalty) for i in incidents(archive)] == [
        (entered.id, "confirmed", "deposit")
    ]
    assert archive.hands.get(entered.hand_id).deposits == [0, 0, 0, 1000]
    decide(archive, entered.id, "undo")
    assert archive.hands.get(entered.hand_id).deposits == [0] * 4


def test_an_entry_needs_no_hand_but_a_foul_that_the_book_has(archive):
    assert archive.incidents.enter("1", 9, rules(), rule="conduct", seat=0, who="a").hand == 0
    assert archive.incidents.bookmark("1", 100, "a").clip_start == 40
    with pytest.raises(ArchiveError, match="allows that"):
        archive.incidents.enter("1", 9, rules(), rule="flower-discard", seat=0, who="a")


def test_correcting_a_tile_judges_the_hand_again(archive):
    report(archive, Story().discards(0, "3m").calls(1, "chi", "45m").discards(1, "6m"))
    (incident,) = incidents(archive)
    assert incident.rule == "swap-call"
    ids = [event.id for event in archive.hands.events(incident.hand_id).values()]
    archive.changes.change(incident.hand_id, ids[3], {"pai": "7m"}, "a")
    assert incidents(archive) == []
    assert archive.hands.events(incident.hand_id)[3].pai == "7m"
    assert [row[2].pai for row in archive.hands.corrected()] == ["7m"]
    for index, tiles in ((3, {"pai": "0z"}), (3, {"actor": "1m"}), (3, {"pai": ["1m"]}), (0, None)):
        with pytest.raises(ArchiveError):
            archive.changes.change(incident.hand_id, ids[index], tiles, "a")


def test_a_hand_keeps_its_rule_book_until_it_is_judged_under_another(archive):
    report(archive, pressed_by(2), swept=True)
    (incident,) = incidents(archive)
    mild = Rules("mild", rules().text.replace('"chombo", when.pressed', '"warning", when.pressed'))
    archive.changes.rebook_hand(incident.hand_id, mild)
    assert [(i.id, i.penalty, i.rule_book) for i in incidents(archive)] == [
        (incident.id, "warning", "mild")
    ]


def test_staff_put_the_standing_right_between_hands_and_in_one(archive):
    correct(archive, "1", wind=1, kyoku=2, honba=0, pot=0)
    assert archive.games.latest("1").standing.wind == 1
    report(archive, Story().discards(0))
    correct(archive, "1", scores=(40000, 30000, 20000, 10000))
    assert archive.games.latest("1").standing == Standing(
        wind=1, kyoku=2, dealer=0, honba=0, pot=0, scores=(40000, 30000, 20000, 10000)
    )
    report(archive, pressed_by(3), swept=True)
    decide(archive, incidents(archive)[0].id, "confirm")
    archive.games.end("1")
    assert archive.games.latest("1").results == [34.0, 2.0, -8.0, -28.0]


def test_a_hand_cut_off_by_a_restart_stays_secret_until_the_tiles_are_swept(archive):
    report(archive, pressed_by(None))
    rest = later(Story(dealer=None).discards(2), 30)
    report(archive, rest, key="rest")
    assert [(h.finished, h.over) for h in archive.hands.page(Filter())][1] == (True, False)
    assert archive.evidence.wanted()[0].open_until is None
    report(archive, rest, key="rest", swept=True)
    assert all(hand.over for hand in archive.hands.page(Filter()))


def test_forgetting_spares_the_game_of_a_held_incident(archive, tmp_path):
    for table in "12":
        report(archive, pressed_by(2), key=table, table=table, swept=True)
    for clip in archive.evidence.wanted():
        (tmp_path / "files").mkdir()
        archive.evidence.put(clip, tmp_path / "files")
    plain, held = incidents(archive)
    decide(archive, held.id, "hold")
    assert archive.evidence.expire(archive.clock.now()) == 1
    assert [i.clip_state for i in incidents(archive)] == ["expired", "open"]
    archive.forget(archive.clock.now())
    assert [i.id for i in incidents(archive)] == [held.id]
    assert archive.hands.events(held.hand_id)
    assert [archive.evidence.folder(i.id, masked=False).exists() for i in (plain, held)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("jump", "aged"), [(-4e8, 15), (4e8, 15), (8 * 3600, 8 * 3600)])
def test_the_clock_counts_a_night_but_no_jump_of_the_date(tmp_path, monkeypatch, jump, aged):
    with Archive(tmp_path) as archive:
        archive.clock.save()
        before, date = archive.clock.now(), time.time()
        monkeypatch.setattr(time, "time", lambda: date + jump)
        assert archive.clock.now() == pytest.approx(before, abs=5)
    with Archive(tmp_path) as archive:
        assert archive.clock.now() - before == pytest.approx(aged, abs=5)


def test_blindness_found_late_cuts_short_the_sight_before_it(archive):
    def spell(start, end, **rest):
        return Spell(table="1", footage="1", start=start, end=end, at=start, **rest)

    archive.spells.store(spell(0, 20, corners=[(0, 0)] * 4))
    archive.spells.store(spell(14, 21, cause="frozen"))
    archive.spells.store(spell(14, 30, cause="frozen"))
    assert [(s.start, s.end, s.cause) for s in archive.spells.between("1", 5, 40)] == [
        (0, 14, None),
        (14, 30, "frozen"),
    ]


def test_pages_neither_skip_nor_repeat(archive):
    for number in range(5):
        archive.incidents.bookmark("12"[number % 2], number, "a")
    assert [i.id for i in incidents(archive, limit=2)] == [4, 5]
    assert [i.id for i in incidents(archive, limit=2, before=4)] == [2, 3]
    assert [i.id for i in incidents(archive, hidden_tables=["1"])] == [2, 4]


def test_a_newer_or_damaged_archive_is_refused_untouched(tmp_path):
    Archive(tmp_path).close()
    db = sqlite3.connect(tmp_path / ARCHIVE_FILE)
    db.execute("PRAGMA user_version = 999")
    db.close()
    with pytest.raises(ArchiveError, match="newer"):
        Archive(tmp_path)
    (tmp_path / ARCHIVE_FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(ArchiveError, match="is damaged"):
        Archive(tmp_path)
    assert (tmp_path / ARCHIVE_FILE).read_bytes() == b"not a database" * 100


def test_a_game_left_idle_does_not_lend_its_names_to_the_next_people(archive):
    archive.games.start("1", rules(), ["", "", "Regular"])
    report(archive, pressed_by(2), swept=True)
    for hours, name in ((1, "Regular"), (3, "")):
        archive.clock.origin -= hours * 3600
        archive.games.end_idle()
        report(archive, pressed_by(2), key=str(hours), swept=True)
        assert incidents(archive)[-1].players[2] == name


def test_a_game_without_a_hand_goes_idle_unless_staff_attend_to_it(archive):
    for table in "12":
        archive.games.start(table, rules(), ["Regular"])
    archive.clock.origin -= 3 * 3600
    correct(archive, "2", honba=1)
    archive.games.end_idle()
    assert [archive.games.latest(table).ended for table in "12"] == [True, False]
    archive.clock.origin -= 3 * 3600
    archive.games.end_idle()
    assert archive.games.latest("2").ended


def test_a_game_is_settled_on_the_scores_as_corrected_after_its_last_hand(archive):
    archive.games.start("1", rules(), [])
    report(archive, won(), swept=True)
    correct(archive, "1", scores=(10000, 20000, 30000, 40000))
    archive.games.end("1")
    assert archive.games.latest("1").ranking == [3, 2, 1, 0]


def test_a_new_game_takes_a_hand_in_play_but_not_one_that_is_won(archive):
    for table, story in (("1", Story().discards(0)), ("2", won())):
        report(archive, story, key=table, table=table)
        archive.games.start(table, rules(), [])
    assert [len(archive.games.latest(table).hands) for table in "12"] == [1, 0]


def test_a_long_hand_stays_secret_until_an_hour_after_its_last_move(archive):
    story = Story().discards(0)
    report(archive, story)
    archive.clock.origin -= 3700
    report(archive, story.draws(1, after=3690))
    for expected in (False, True):
        archive.close_abandoned_hands()
        assert archive.hands.get(1).over is expected
        archive.clock.origin -= 3700


def test_nobody_confirms_a_seat_that_was_revised_under_their_eyes(archive):
    report(archive, pressed_by(None))
    (seen,) = incidents(archive)
    report(archive, later(pressed_by(None), 0.1))
    assert incidents(archive)[0].version == seen.version
    report(archive, pressed_by(2))
    with pytest.raises(Conflict):
        archive.incidents.decide(seen.id, Decision(action="confirm"), "a", seen.version)
