"""After an erasure through the real `tenkame serve`, no file in its folder holds the customer."""

import json
import os

import av
import numpy as np

from dashboard import Archive, Spell
from hardware import record_file
from tenkame.service.worker.saved_hand import SavedHand, save_hand
from tests.support.games import Table, opening
from tests.support.live import Shop, signed_in, until
from tests.support.stored import decide

NAME, OTHER = "消したい客", "残したい客"
FILM_S, RATE, SIDE = 150, 2, 96
MAT = [(4, SIDE - 4), (SIDE - 4, SIDE - 4), (SIDE - 4, 4), (4, 4)]


def record_noise(video, footage):
    """Every frame differs, so any few bytes of a recording or a clip identify it."""
    random = np.random.default_rng(0)
    with av.open(str(video), "w") as output:
        options = {"preset": "ultrafast", "g": str(RATE), "threads": "1"}
        stream = output.add_stream("libx264", RATE, options, width=SIDE, height=SIDE)
        for _ in range(FILM_S * RATE):
            noise = random.integers(0, 256, (SIDE, SIDE, 3), np.uint8)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(noise, "bgr24")))
        output.mux(stream.encode())
    record_file(video, footage, 0)


def samples(content):
    """Short runs of bytes, since a copy in MPEG-TS or in SQLite's pages is cut into pieces."""
    runs = (content[at : at + 24] for at in range(len(content) // 2, len(content) - 24, 211))
    found = [run for run in runs if len(set(run)) > 18][:12]  # Not padding.
    assert found
    return found


def files_holding(folder, *patterns):
    contents = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {path for path, content in contents.items() if any(p in content for p in patterns)}


def spellings(name):
    return name.encode(), json.dumps(name).strip('"').encode()


def play_two_games(folder):
    """Each has a foul, a note and an observation log. Return the logs."""
    logs = [os.urandom(20_000) for _ in range(2)]
    with Archive(folder) as archive:
        table = Table(archive)
        for number, (name, log) in enumerate(zip((NAME, OTHER), logs, strict=True), 1):
            table.new_game("田中", name)
            hand = table.plays(opening().presses(1))
            decide(archive, number, "confirm", note=f"{name}さんに注意")
            with archive.database.writing() as db:
                db.execute("UPDATE logs SET observations = ? WHERE hand = ?", [log, hand])
            archive.games.end("1")
            table.t += 75
        assert archive.hands.get(2).end < FILM_S - 15
        archive.spells.store(Spell(table="1", footage="1", start=0, end=FILM_S, at=0, corners=MAT))
        archive.clock.skip_to(3600)  # Until then, a hand's video waits.
        archive.clock.save()
    return logs


def test_a_search_of_the_whole_data_folder_finds_neither_the_name_nor_the_footage(tmp_path):
    folder = tmp_path / "shop"
    shop = Shop(folder, tables={"1": {"camera": "/dev/video99", "watching": False}})
    their_log, other_log = play_two_games(folder)
    footage = folder / "footage" / "1"
    record_noise(tmp_path / "film.mp4", footage)
    saved = {"signals": [], "unlinked": [], "last_finished": None}
    save_hand(footage, SavedHand(t=0, key="", revision=0, observations=their_log, **saved))
    with shop:
        client = signed_in(shop)
        until(lambda: [each.clip_state for each in shop.incidents()] == ["open", "open"])
        record = client.get("/api/games/1/export?format=mjai").content
        client.post("/api/imports", params={"name": f"{NAME}.jsonl"}, content=record)
        until(lambda: client.get("/api/imports").json()["state"] == "done")
        (customer,) = client.get("/api/players", params={"q": NAME}).json()
        hand_video = client.get("/media/hands/1.mp4").raise_for_status().content
        client.get("/api/erasures/export", params={"player": customer["id"]}).raise_for_status()
        hand, scores = shop.archive.hands.get(1), shop.archive.games.get(1).standing.scores
        segments = sorted(footage.glob("*.ts"))
        their_files = [
            *(path for path in segments if int(path.stem) / 1000 <= hand.end),
            *(path for path in (folder / "evidence" / "1").rglob("*.*")),
            footage / "hand.json",
        ]
        theirs = [their_log, hand_video, *(path.read_bytes() for path in their_files)]
        runs = [run for content in theirs for run in samples(content)]
        # Where the mask covers a picture, any two pictures have the same bytes.
        runs = [run for run in runs if not files_holding(folder / "evidence" / "2", run)]
        patterns = [*spellings(NAME), *runs]
        kinds = {path.suffix for path in files_holding(folder, *patterns)}
        assert kinds >= {".ts", ".mp4", ".jpg", ".json", ".sqlite3", ".sqlite3-wal"}
        other_clip = (folder / "evidence" / "2" / "open" / "clip.mp4").read_bytes()

        client.post("/api/erasures", json={"player": customer["id"]}).raise_for_status()

        # The service is still running, so SQLite has not tidied its files on closing.
        assert files_holding(folder, *patterns) == set()
        assert shop.log
        assert shop.archive.games.get(1).standing.scores == scores
        for kept in (spellings(OTHER), samples(other_log), samples(other_clip)):
            assert files_holding(folder, *kept)
        assert client.get("/media/hands/2.mp4").status_code == 200
