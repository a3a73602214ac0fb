#!/usr/bin/env python3
"""Installs Tenkame as docs/install.md says, outside the checkout, and runs it.

One environment gets a wheel built from the working tree, from a wheelhouse with no index. Another
gets the last commit, through git; it starts as a copy of the first less Tenkame, to save time.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import tomllib
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
MOST_MB = 600
PATIENCE_S = 900  # In CI it gets only the CPU that the tests leave.


def require(condition, failure):
    if not condition:
        sys.exit(f"check-install: {failure}")


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def check_files(venv, site):
    tracked = output("git", "ls-files", "-z", *PACKAGES, cwd=ROOT).split("\0")[:-1]
    missing = [n for n in [*tracked, "models/weights/CARD.md"] if not (site / n).is_file()]
    require(tracked and not missing, f"not installed: {missing}")
    require(not any(site.glob("torch*")), "torch was installed")
    size = int(output("du", "-sk", venv).split()[0]) * 1024 / 1e6
    require(size < MOST_MB, f"the environment takes {size:.0f} MB")
    return size


def check_commands(venv, site):
    tenkame = venv / "bin" / "tenkame"
    truth = json.loads((site / "tenkame/demo_files/demo.truth.json").read_text())
    command = [tenkame, "demo", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        watchdog = threading.Timer(PATIENCE_S, demo.kill)
        watchdog.start()
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", demo.stdout.readline())
            require(address, "the demo did not start")
            shown, clip = fetch_demo(address[0])
            demo.send_signal(signal.SIGINT)
            require(demo.wait() == 0, "the demo did not stop cleanly")
        finally:
            watchdog.cancel()
            demo.kill()
    require(fouls(shown) == fouls(truth["incidents"]), f"the demo found {fouls(shown)}")

    # The demo has judged a whole video already, so a few seconds will do here.
    (video := venv.with_suffix(".mp4")).write_bytes(clip)
    report = json.loads(output(tenkame, "judge", video, "--json", timeout=PATIENCE_S))
    require(report["hands"], "judge saw no hand in the demo's clip")


def fetch_demo(address):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(path):
        try:
            with opener.open(address + path, timeout=PATIENCE_S) as response:
                return response.read()
        except OSError as error:
            sys.exit(f"check-install: GET {path}: {error}")

    get("/healthz")
    require(b"<html" in get("/"), "the demo has no page")
    incidents = json.loads(get("/api/incidents"))
    require(incidents, "the demo has no incidents")
    return incidents, get(min(incidents, key=lambda incident: incident["t"])["clip"])


def fouls(incidents):
    return sorted(f"{incident['rule']} by {incident['seat']}" for incident in incidents)


def pip(venv, *arguments, **options):
    python = venv / "bin" / "python"
    output(python, "-m", "pip", "-qq", "--disable-pip-version-check", *arguments, **options)


def site_of(venv):
    return next(venv.glob("lib/python*/site-packages"))


def check(venv):
    size = check_files(venv, site_of(venv))
    check_commands(venv, site_of(venv))
    print(f"check-install: {venv.name} route ok, {size:.0f} MB", flush=True)


def check_through_git(venv):
    pip(venv, "uninstall", "--yes", "tenkame")
    require(not any((site_of(venv) / name).exists() for name in PACKAGES), "files were left over")
    pip(venv, "install", f"git+{ROOT.as_uri()}")
    check(venv)


def main():
    os.environ.pop("PYTHONPATH", None)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # If ignored, the demo would too.
    with TemporaryDirectory(prefix="tenkame-install-") as folder:
        os.chdir(folder)
        wheel, git, wheelhouse = (Path(folder, name) for name in ("wheel", "git", "wheelhouse"))
        output(sys.executable, "-m", "venv", wheel)
        pip(wheel, "wheel", "--wheel-dir", wheelhouse, ROOT)
        # Neither this machine's pip settings nor its own stock of wheels may help.
        offline = ["--isolated", "install", "--no-index", "--find-links", wheelhouse, "tenkame"]
        pip(wheel, *offline, env={**os.environ, "PIP_CONFIG_FILE": os.devnull})
        output("cp", "--archive", "--link", wheel, git)
        with ThreadPoolExecutor() as pool:
            for route in [pool.submit(check, wheel), pool.submit(check_through_git, git)]:
                route.result()


if __name__ == "__main__":
    main()
