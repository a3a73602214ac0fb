"""The drill, played by the simulator at a live table."""

import time

import cv2
import pytest

from hardware import write_table_log, write_video
from models.simulator import Film
from referee import load_rule_book
from tests.support.drill import STEPS, drill_script
from tests.support.live import Shop, until

pytestmark = [pytest.mark.live, pytest.mark.long]


@pytest.mark.parametrize(
    ("blur_px", "state", "remedy"), [(0, "passed", None), (3.5, "failed", "focus")]
)
def test_the_drill_passes_and_out_of_focus_fails_and_says_why(tmp_path, blur_px, state, remedy):
    film = Film(drill_script(), 5, (900, 860), conditions=["close-framing"])
    video, log = tmp_path / "drill.mp4", tmp_path / "drill.jsonl"
    frames = ((t, cv2.GaussianBlur(x, None, blur_px) if blur_px else x) for t, x in film.frames())
    write_video(video, frames, rate=film.rate, preset="ultrafast")
    write_table_log(log, film.signals)
    discards = [event["t"] for event in film.truth["events"] if event["type"] == "dahai"]
    taps = {step: discards[count - 1] + 0.4 for step, count in STEPS.items()}
    taps["press"] = film.truth["incidents"][-1]["t"] + 2
    table = {"camera": str(video), "table-log": str(log)}
    with Shop(tmp_path / "shop", tables={"1": table}) as shop:
        drills = shop.archive.drills
        until(lambda: any(spell.corners for spell in shop.spells()), 120)
        start, date = next((spell.start, spell.at) for spell in shop.spells() if spell.corners)
        drills.begin("1", start, load_rule_book("yonma"))
        for step, t in taps.items():
            time.sleep(max(date + t - time.time(), 0))
            drills.finish_step("1", step, start + t)
        until(lambda: drills.latest("1").state != "settling", 60)
        result = drills.latest("1")
    assert (result.state, result.remedy) == (state, remedy), result
