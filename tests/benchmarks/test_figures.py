"""The figures that a release must keep, on data that nothing was trained on."""

import pytest

from tenkame import read_photo
from tests.support.figures.photos import PhotoScore, score_photos, still_rows, true_rows
from tests.support.figures.videos import VideoScore, score_videos


def test_real_tables(shared):
    score = score_photos(sorted((shared / "tiles" / "scenes").iterdir()))
    assert score.named >= 0.95 * score.faces > 0
    assert score.right_rivers == score.rivers > 0, score.mistakes


def test_a_real_set_in_a_tray(shared):
    score = score_photos([shared / "tiles" / "dev" / "jp_tray"], every=5)
    assert score.named >= 0.995 * score.faces > 0


def test_wood_grain_beside_the_tray_is_not_taken_for_tiles(shared):
    photos = sorted((shared / "tiles" / "dev" / "jp_tray" / "images").glob("*_163430.jpg"))
    assert min(x for tile in read_photo(photos[0])["tiles"] for x, _ in tile["quad"]) > 60


def test_print_behind_the_table_is_not_taken_for_tiles(shared):
    score = score_photos([shared / "tiles" / "dev" / "jp_standing"], every=8)
    assert score.named >= 0.95 * score.faces > 0
    assert score.invented <= 0.05 * score.reported, score.mistakes


@pytest.mark.parametrize("t", [83.1, 88.0])
def test_rows_of_five_and_seven_in_a_still(shared, tmp_path, t):
    video = shared / "videos" / "four-fouls.mp4"
    rows = still_rows(video, t, tmp_path)
    assert rows == true_rows(video, t)
    assert (rows["3"][0], rows["2"]) == (5, [7])


@pytest.mark.parametrize("name", ["four-clean", "four-fouls", "three-fouls"])
def test_another_renderers_video(shared, name):
    score = score_videos([shared / "videos" / f"{name}.mp4"])
    assert score.right["dahai"] >= 0.95 * score.expected["dahai"] > 0, score.mistakes
    assert score.right["foul"] == score.expected["foul"], score.mistakes
    assert score.extra["sure"] == score.extra["withdrawn"] == 0, score.mistakes
    assert score.extra["review"] <= 1, score.mistakes


def test_the_photo_score_counts_each_kind_of_mistake():
    def tile(name, x):
        return {
            "tile": name,
            "box": [x, 0, x + 20, 28],
            "quad": [[x, 0], [x + 20, 0], [x + 20, 28], [x, 28]],
        }

    score = PhotoScore()
    labels = {
        "tiles": [tile("1m", 0), tile("2m", 30), tile("3m", 60)],
        "rivers": {"top": {"row_lengths": [3]}},
    }
    score.add(
        "a",
        labels,
        {"tiles": [tile("1m", 2), tile("9m", 30), tile("P", 200)], "rivers": {"2": [["1m"]]}},
    )
    assert (score.faces, score.found, score.named, score.invented, score.right_rivers) == (
        3,
        2,
        1,
        1,
        0,
    )


def test_the_video_score_wants_the_right_seat_tile_and_time():
    discard = {"type": "dahai", "actor": 0, "pai": "1m", "t": 5}
    foul = {"rule": "six-per-row", "seat": 0, "t": 5, "certainty": "sure"}
    wrong = [discard | {"pai": "2m"}, discard | {"actor": 1}, discard | {"t": 7.5}]
    score = VideoScore()
    score.add(
        "a",
        {"events": [discard], "incidents": [foul]},
        {"hands": [{"events": wrong}], "incidents": [foul | {"seat": 1}]},
    )
    assert (score.right.total(), score.extra) == (0, {"dahai": 2, "misread": 1, "sure": 1})


@pytest.mark.parametrize(
    ("told", "right", "wrong"),
    [
        ([{"deltas": [1000, -1000, 0, 0]}], 1, 0),
        ([{"deltas": [2000, -2000, 0, 0]}], 0, 1),
        ([{"deltas": None, "question": {"needs": ["ura"]}}], 0, 0),
        ([{"deltas": [1000, -1000, 0, 0], "question": {"needs": ["ura"]}}], 0, 0),
        ([{"deltas": [0, 0, 0, 0]}, {"deltas": [1000, -1000, 0, 0]}], 0, 1),
        ([], 0, 0),
    ],
)
def test_a_hand_is_paid_only_if_told_whole_with_its_deltas_and_no_question(told, right, wrong):
    truth = {"hands": [{"start": 0, "end": 9, "deltas": [1000, -1000, 0, 0]}]}
    played = {"events": [{"type": "dahai", "t": 5}]}
    hands = [played | hand | {"result": {"question": hand.get("question")}} for hand in told]
    score = VideoScore()
    score.add_scores("a", truth, {"hands": hands})
    assert (score.expected["score"], score.right["score"], score.extra["score"]) == (
        1,
        right,
        wrong,
    )
