import json
import subprocess
import sys
from itertools import islice

import cv2
import numpy as np
import pytest

import tenkame
from hardware import VideoFile, read_photo, write_photo, write_video


def run(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "tenkame", *map(str, arguments)], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def opening(demo_video, tmp_path_factory):
    path = tmp_path_factory.mktemp("videos") / "東一局 [red].mp4"
    with VideoFile(demo_video) as video:
        write_video(path, ((f.t, f.image()) for f in islice(video.frames(), 121)), rate=15)
    return path


def altered(source, path, change):
    with VideoFile(source) as video:
        write_video(path, ((f.t, change(f.image())) for f in video.frames() if f.t < 2), rate=15)
    return path


def test_bad_inputs_are_each_named_and_the_good_one_is_still_judged(opening, tmp_path, demo_truth):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a film\n" * 100)
    (tmp_path / "cut.mp4").write_bytes(opening.read_bytes()[: opening.stat().st_size // 2])
    altered(opening, tmp_path / "wall.mp4", lambda image: np.full_like(image, 150))
    altered(
        opening,
        tmp_path / "far.mp4",
        lambda image: cv2.resize(image, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA),
    )
    causes = {
        "empty": "empty",
        "text": "unknown kind of file",
        "cut": "cut off",
        "wall": "no table",
        "far": "too small",
        "absent": "No such file",
    }
    result = run("judge", *(tmp_path / f"{name}.mp4" for name in causes), opening, "--json")
    assert result.returncode == 2
    lines = [line for line in result.stderr.splitlines() if line.startswith("tenkame: ")]
    for line, (name, cause) in zip(lines, causes.items(), strict=True):
        assert cause in line.split(f"{name}.mp4: ")[1]
    report = json.loads(result.stdout)
    assert report["source"] == str(opening)
    first = next(event for event in report["hands"][0]["events"] if event["type"] == "dahai")
    assert (first["actor"], first["pai"]) == (demo_truth["dealer"], demo_truth["events"][0]["pai"])
    assert report["hands"][0]["deltas"] is None


def test_the_table_for_people_says_what_was_not_judged(opening, tmp_path, demo_truth):
    corners = " ".join(f"{x},{y}" for x, y in demo_truth["corners"])
    result = run(
        "judge",
        opening,
        "--rules",
        "sanma",
        "--corners",
        corners,
        "--annotate",
        tmp_path / "seen.mp4",
    )
    assert result.returncode == 0
    for words in (opening.name, "4 players, which sanma is not meant for", "no table log"):
        assert words in result.stdout
    with VideoFile(tmp_path / "seen.mp4") as annotated, VideoFile(opening) as plain:
        assert annotated.duration == pytest.approx(plain.duration, abs=0.2)
        difference = cv2.absdiff(next(annotated.frames(7)).image(), next(plain.frames(7)).image())
        assert (difference > 80).sum() > 2000


def test_read_prints_one_object_a_photo_and_annotates_into_a_folder(demo_video, tmp_path):
    with VideoFile(demo_video) as video:
        write_photo(tmp_path / "卓.jpg", next(video.frames(40)).image())
    result = run("read", tmp_path / "卓.jpg", "--json", "--annotate", tmp_path / "out")
    assert json.loads(result.stdout) == tenkame.read_photo(tmp_path / "卓.jpg")
    assert json.loads(result.stdout)["tiles"][0].keys() == {"tile", "quad", "confidence"}
    assert read_photo(tmp_path / "out" / "卓.annotated.jpg").shape[1] >= 1400
    assert "from the owner's left" in run("read", tmp_path / "卓.jpg").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "sanmaa"}, "sanmaa: .*sanma, tenhou, yonma"),
        ({"corners": [[0, 0], [1, 1], [2, 2], [3, 3]]}, "four corners"),
        ({"table_log": "absent.jsonl"}, "absent.jsonl"),
        ({"weights": "absent"}, "detector.onnx is missing"),
    ],
)
def test_a_bad_option_is_named(opening, options, message):
    with pytest.raises(tenkame.InputError, match=message):
        tenkame.judge(opening, **options)


def test_an_input_is_never_written_over(opening):
    before = opening.read_bytes()
    with pytest.raises(tenkame.InputError, match="not written over"):
        tenkame.judge(opening, annotate=opening)
    assert opening.read_bytes() == before


def test_simulate_plays_a_script_and_writes_its_truth_and_signals(tmp_path):
    moves = [{"type": "dahai", "actor": 2, "pai": "C"}, {"type": "press", "actor": 1}]
    (tmp_path / "a.json").write_text(
        "\ufeff" + json.dumps({"hands": [{"dealer": 2, "moves": moves}]}), "utf-8"
    )
    assert (
        run(
            "simulate",
            tmp_path / "a.mp4",
            "--script",
            tmp_path / "a.json",
            "--width",
            900,
            "--height",
            801,
            "--fps",
            10,
        ).returncode
        == 0
    )
    (foul,) = json.loads((tmp_path / "a.truth.json").read_text())["incidents"]
    (found,) = tenkame.judge(tmp_path / "a.mp4", table_log=tmp_path / "a.table.jsonl")["incidents"]
    assert (found["rule"], found["seat"], found["t"]) == ("button-press", 1, foul["t"])


def test_running_loads_no_torch_and_turns_telemetry_off():
    check = "import os, sys, tenkame.cli, tenkame.demo\n"
    check += "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).split() == [
        "False",
        "1",
    ]


def test_score_takes_melds_and_prints_the_contracts_keys():
    hand = [
        "234m456p11z23s",
        "--pon",
        "777z",
        "--win",
        "4s",
        "--tsumo",
        "--dora",
        "2m",
        "--dora",
        "3p",
    ]
    report = json.loads(
        run("score", *hand, "--flowers", 1, "--honba", 1, "--rules", "sanma", "--json").stdout
    )
    assert (report["han"], report["fu"], report["total"], len(report["yaku"])) == (4, 30, 9000, 3)
    assert "3 han 30 fu: 4,000" in run("score", *hand).stdout
    refused = run("score", "234m456p11z23s789s", "--win", "9s")
    assert (refused.returncode, "not a complete hand" in refused.stderr) == (2, True)


def test_a_shop_copies_a_rule_book_and_checks_its_copy(tmp_path):
    assert [line.split()[0] for line in run("rules").stdout.splitlines()] == [
        "sanma",
        "tenhou",
        "yonma",
    ]
    text = run("rules", "show", "sanma").stdout
    (tmp_path / "good.toml").write_text(text)
    (tmp_path / "bad.toml").write_text(text.replace("noten-pool", "no-ten-pool"))
    result = run("rules", "check", tmp_path / "bad.toml", tmp_path / "good.toml")
    assert (result.returncode, result.stdout.strip()[-13:]) == (2, "good.toml: OK")
    assert "the nearest is 'noten-pool'" in result.stderr
    assert "華牌の打牌" in run("rules", "fouls", "sanma", "--japanese").stdout


@pytest.mark.parametrize("to", ["mjai", "tenhou6"])
def test_a_filmed_hand_is_exported_as_a_record_that_can_be_judged(
    opening, tmp_path, demo_truth, to
):
    result = run("export", opening, "--standing", "E1", "--to", to, "-o", tmp_path / "牌譜")
    assert (result.returncode, "Note: " in result.stderr) == (0, True)
    report = json.loads(run("judge", tmp_path / "牌譜", "--json").stdout)
    discards = [event for event in report["hands"][0]["events"] if event["type"] == "dahai"]
    assert (discards[0]["actor"], discards[0]["pai"]) == (0, demo_truth["events"][0]["pai"])
    assert "t" not in discards[0]
    assert report["incidents"] == []
    assert "E1-0" in run("judge", tmp_path / "牌譜").stdout


def test_an_export_to_no_known_format_is_refused_before_the_file_is_read():
    with pytest.raises(tenkame.InputError, match="there are mjai, tenhou6"):
        tenkame.export("no-such-file.mp4", "csv")
