"""`tenkame demo`: the dashboard, with the shipped recording judged and a table that can play it."""

import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from dashboard import Archive, Standing, staff_app
from referee import Answer, StatedWin, When
from tenkame.progress import progress_bar
from tenkame.service.config import create_config, edit_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.evidence.clips import cut_imported
from tenkame.service.importing import import_file
from tenkame.service.network.web_server import listening, web_server
from tenkame.service.running import Service
from tenkame.service.shop import LiveShop

_RECORDING = Path(__file__).resolve().parent / "demo_files" / "demo.mp4"
_TABLE_LOG = _RECORDING.with_suffix(".table.jsonl")
# A typed game shows a win and a final score, which the recording lacks.
_GAME = _RECORDING.with_name("made-up-game.jsonl")
_TABLE = {
    "name": "Demo",
    "camera": str(_RECORDING),
    "table-log": str(_TABLE_LOG),
    "watching": False,
}
# Made-up results for East 1 and East 2, which pass the deal to the recording's dealer.
_EARLIER_WINS = (
    StatedWin(actor=2, target=1, han=3, fu=30),
    StatedWin(actor=3, target=3, han=2, fu=40),
)


def _add_earlier_hands(archive: Archive, game: int) -> None:
    """Add two hands before the recording, so that it is East 3 of a game with known scores."""
    filmed = next(iter(archive.games.hand_ids(game)), None)
    for dealer, win in enumerate(_EARLIER_WINS):
        answer = Answer(when=When.at(0), ending="win", wins=(win,))
        archive.changes.add_hand(game, filmed, answer, Standing(dealer=dealer), "demo")


def run_demo(port: int, open_browser: bool) -> None:
    with listening("127.0.0.1", port) as listener, TemporaryDirectory(prefix="tenkame-") as folder:
        data = DataFolder(Path(folder))
        create_config(data.path)
        settings = {"keep": {"free-gb": 0.1}, "tables": {"1": _TABLE}}
        config = edit_config(
            data.path, lambda config: config.update(settings), data.rules_of_tables
        )
        with data.open_archive() as archive:
            rules, name = data.rules("yonma"), _RECORDING.name
            import_file(data, archive, _GAME, _GAME.name, rules)
            with progress_bar("Judging the demo recording") as progress:
                (filmed,) = import_file(
                    data, archive, _RECORDING, name, rules, table_log=_TABLE_LOG, progress=progress
                )
            archive.games.open_at(filmed, Standing(wind=0, kyoku=1, dealer=0), "")
            _add_earlier_hands(archive, filmed)
            _add_earlier_hands(archive, archive.games.start("1", rules))
            cut_imported(data, archive)
            service = Service(data, config, archive)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            server = web_server(staff_app(archive, LiveShop(service), demo=True))
            with service.running():
                print(f"The incidents are at {address} (Ctrl+C stops)", flush=True)
                if open_browser:  # In a thread, since a text browser blocks until it is closed.
                    Thread(target=webbrowser.open, args=[address], daemon=True).start()
                server.run([listener])
