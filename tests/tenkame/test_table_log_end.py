from itertools import takewhile

import tenkame
from hardware import VideoFile, write_video


def test_what_the_table_did_after_its_video_ended_accuses_nobody(demo_video, tmp_path):
    with VideoFile(demo_video) as video:
        frames = takewhile(lambda frame: frame.t < 6, video.frames())
        pictures = ((frame.t, frame.image()) for frame in list(frames)[::2])
        write_video(tmp_path / "a.mp4", pictures, rate=7.5, preset="ultrafast", threads=1)
    tenkame.judge(tmp_path / "a.mp4", observations=tmp_path / "a.json")

    def fouls(pressed_at):
        (tmp_path / "log").write_text(f'{{"t": {pressed_at}, "type": "centre-open"}}')
        report = tenkame.judge(tmp_path / "a.json", table_log=tmp_path / "log")
        return [incident["rule"] for incident in report["incidents"]]

    assert fouls(pressed_at=5.5) == ["button-press"]
    assert fouls(pressed_at=8) == fouls(pressed_at=102) == []
