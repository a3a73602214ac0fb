"""The shop's and the tables' settings: what is refused, where that is said, and what is logged."""

import pytest


def logged(manager):
    return [line["subject"] for line in manager.get("/api/accesses").json()]


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"name": ""}, "invalid", "入力してください"),
        ({"name": " 　"}, "blank", "入力してください"),
        ({"name": "ＴＡＢＬＥ　２"}, "table-name-taken", "すでにあります"),
        ({"name": "a\u200b"}, "unprintable", "表示できない文字"),
        ({"name": "a" * 41}, "invalid", "40文字以内"),
        ({"camera": " "}, "blank", "入力してください"),
    ],
)
def test_a_refusal_has_a_code_a_field_and_japanese(dashboard, manager, change, code, words):
    whole = {"name": "New", "camera": "usb:0"} | change
    for answer in (
        manager.patch("/api/tables/1/settings?lang=ja", json=change),
        manager.post("/api/tables?lang=ja", json=whole),
    ):
        said = answer.json()
        assert ([said["field"]], said["code"], words in said["detail"]) == (
            list(change),
            code,
            True,
        )
    assert [own.name for own in dashboard.shop.own.values()] == ["Table 1", "Table 2"]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("rtsp://１９２。１６８.1．５０：５５４/a", "rtsp://192.168.1.50:554/a"),
        ("　ｒｔｓｐ：／／cam/a", "rtsp://cam/a"),
        ("/dev/video０", "/dev/video0"),
        ("動画１.mp4", "動画１.mp4"),
    ],
)
def test_a_camera_address_typed_in_full_width_is_stored_plain(dashboard, manager, typed, stored):
    manager.patch("/api/tables/1/settings", json={"camera": typed})
    assert dashboard.shop.own["1"].camera == stored


def test_the_log_says_what_changed_from_what_to_what(manager):
    before = logged(manager)
    manager.patch("/api/settings", json={"silent": False, "footage_days": 7})
    manager.patch("/api/tables/1/settings", json={"name": "Table 1"})
    assert logged(manager) == before
    manager.patch("/api/settings?lang=ja", json={"name": "", "silent": True, "footage_days": 3})
    manager.patch("/api/tables/1/settings?lang=ja", json={"name": "窓際", "rules": "sanma"})
    assert logged(manager)[:2] == [
        "卓の名前: Table 1 → 窓際; ルール: 四人打ち → 三人打ち",
        "全卓の通知を止める: オフ → オン; 録画を残す日数: 7 → 3",
    ]
