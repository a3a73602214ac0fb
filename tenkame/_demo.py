"""`tenkame demo`: judge the shipped recording and serve what was found."""

import socket
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from fastapi import FastAPI

from dashboard import Clip, demo_app
from hardware import InputError, cut_clip
from tenkame._judging import judge
from tenkame._progress import progress_bar
from tenkame._video import Progress

_RECORDING = Path(__file__).parent / "_demo_files" / "demo.mp4"
_RUN_UP_S, _AFTERMATH_S = 2.5, 2.0


def build_demo(folder: Path, progress: Progress | None = None) -> FastAPI:
    """The app, with its clips cut into `folder`."""
    table_log = _RECORDING.with_suffix(".table.jsonl")
    report = judge(_RECORDING, rules="yonma", table_log=table_log, progress=progress)
    clips = []
    for number, incident in enumerate(report["incidents"]):
        times = [event["t"] for event in incident["evidence"]]
        clip = Clip(incident, folder / f"{number}.mp4", max(min(times) - _RUN_UP_S, 0))
        cut_clip(_RECORDING, clip.start, max(times) + _AFTERMATH_S, clip.path)
        clips.append(clip)
    return demo_app(clips, report["blind"])


def run_demo(port: int, open_browser: bool) -> None:
    try:
        # Bound first, so that a taken port is known at once and an early visitor waits.
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"port {port}", "it is in use or not allowed; pick another with --port"
        ) from error
    with listener, TemporaryDirectory(prefix="tenkame-") as folder:
        with progress_bar("Judging the demo recording") as progress:
            app = build_demo(Path(folder), progress)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(f"The incidents are at {address} (Ctrl+C stops)", flush=True)
        if open_browser:  # A text browser would block until it is closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])
