#!/usr/bin/env python3
"""Installs Tenkame as docs/reference/install.md says, outside the checkout, and runs it.

One environment gets a wheel built from the working tree, from a wheelhouse with no index. Another
gets the last commit, through git; it starts as a copy of the first less Tenkame, to save time.
Then the Debian package is built from that wheelhouse, unpacked and run.
"""

import json
import os
import re
import shlex
import signal
import ssl
import subprocess
import sys
import threading
import tomllib
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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
    tracked = output("git", "ls-files", "-z", "docs", *PACKAGES, cwd=ROOT).split("\0")[:-1]
    missing = [name for name in tracked if not (site / name).is_file()]
    require(tracked and not missing, f"not installed: {missing}")
    require(not any(site.glob("torch*")), "torch was installed")
    size = int(output("du", "-sk", venv).split()[0]) * 1024 / 1e6
    require(size < MOST_MB, f"the environment takes {size:.0f} MB")
    return size


@contextmanager
def serving(command, **options):
    """Gives the address that the command prints, and then requires it to stop cleanly."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        watchdog = threading.Timer(PATIENCE_S, server.kill)
        watchdog.start()
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
            require(address, f"{command} did not start")
            yield address[0]
            server.send_signal(signal.SIGINT)
            require(server.wait() == 0, f"{command} did not stop cleanly")
        finally:
            watchdog.cancel()
            server.kill()


def check_commands(venv, site):
    tenkame = venv / "bin" / "tenkame"
    truth = json.loads((site / "tenkame/demo_files/demo.truth.json").read_text())
    with serving([tenkame, "demo", "--port", "0", "--no-browser"]) as address:
        shown, clip = fetch_demo(address)
    require(fouls(shown) == fouls(truth["incidents"]), f"the demo found {fouls(shown)}")

    # The demo has judged a whole video already, so a few seconds will do here.
    (video := venv.with_suffix(".mp4")).write_bytes(clip)
    report = json.loads(output(tenkame, "judge", video, "--json", timeout=PATIENCE_S))
    require(report["hands"], "judge saw no hand in the demo's clip")


def get(address, path, trust=None):
    direct, secure = urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
    opener = urllib.request.build_opener(direct, secure)
    try:
        with opener.open(address + path, timeout=PATIENCE_S) as response:
            return response.read()
    except OSError as error:
        sys.exit(f"check-install: GET {path}: {error}")


def fetch_demo(address):
    get(address, "/healthz")
    require(b"<html" in get(address, "/"), "the demo has no page")
    require(b"<img" in get(address, "/help/staff/shift.md"), "the demo has no Help")
    incidents = json.loads(get(address, "/api/incidents"))
    require(incidents, "the demo has no incidents")
    return incidents, get(address, min(incidents, key=lambda incident: incident["t"])["clip"])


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


def check_package(wheelhouse, video):
    build = [sys.executable, ROOT / "scripts/build-deb.py", "--quick", "--out", "."]
    package, root = output(*build, "--wheelhouse", wheelhouse).strip(), Path("package").resolve()
    output("dpkg-deb", "--extract", package, root)
    site = site_of(root / "usr/lib/tenkame")
    require((site / "docs/README.ja.md").is_file(), "the package has no Help")
    bare = {"PATH": "/usr/bin:/bin"}
    judge = [root / "usr/bin/tenkame", "judge", video, "--json"]
    report = json.loads(output(*judge, env=bare, timeout=PATIENCE_S))
    require(report["hands"], "the package's judge saw no hand in the demo's clip")

    unit = (root / "lib/systemd/system/tenkame.service").read_text(encoding="utf-8")
    words = shlex.split(re.search(r"^ExecStart=(.*)", unit, re.MULTILINE)[1])
    command = [f"{root}{word}" if word.startswith("/") else word for word in words]
    command += ["--host", "127.0.0.1", "--port", "0"]
    with serving(command, env=bare) as address:
        trust = ssl.create_default_context(cadata=get(address, "/trust/tenkame.crt").decode())
        page = get(address.replace("http", "https"), "/sign-in", trust)
        require(b"<html" in page, "the package's service has no page")
    print("check-install: package ok", flush=True)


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
        check_package(wheelhouse, wheel.with_suffix(".mp4"))


if __name__ == "__main__":
    main()
