#!/usr/bin/env python3
"""Builds a Debian package that holds Tenkame, its libraries and its own Python.

It needs dpkg-deb, micromamba and the internet. The PC that installs it needs none of them but dpkg.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
FILES = Path(__file__).with_name("deb")
HOME = Path("/usr/lib/tenkame")
# Needed only to build or to draw windows.
UNUSED = [
    *("include", "man", "share/man", "share/doc", "share/terminfo", "lib/terminfo", "conda-meta"),
    *("compiler_compat", "lib/pkgconfig", "lib/python*/ensurepip", "lib/python*/idlelib"),
    *("lib/python*/lib2to3", "lib/python*/test", "lib/python*/tkinter", "lib/python*/turtledemo"),
    *("lib/python*/site-packages/pip*", "lib/python*/site-packages/tenkame-*/direct_url.json"),
]


def output(*command):
    return subprocess.check_output(command, text=True).strip()


def version():
    """The time of the build makes each package an upgrade of the one before."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return f"{project['version']}+{time.strftime('%Y%m%d%H%M', time.gmtime())}"


def install_program(home, wheelhouse):
    """conda-forge's Python finds its own OpenSSL and SQLite wherever its folder is put."""
    python = f"python={sys.version_info.major}.{sys.version_info.minor}"
    create = ["create", "--yes", "--quiet", "--always-copy", "--no-pyc", "--override-channels"]
    places = ["--prefix", home, "--relocate-prefix", HOME, "--channel", "conda-forge"]
    output("micromamba", *create, *places, python, "pip")
    wanted = ["--no-index", "--find-links", wheelhouse, "tenkame"] if wheelhouse else [ROOT]
    pip = [home / "bin" / "python", "-I", "-B", "-m", "pip", "-qq", "--disable-pip-version-check"]
    output(*pip, "install", "--no-compile", *wanted)
    commands = [path for path in home.glob("bin/*") if not path.name.startswith("python")]
    for path in [*commands, *(path for pattern in UNUSED for path in home.glob(pattern))]:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def compile_program(home):
    """The service may not write there, and would compile everything at each start."""
    options = ["-qq", "-f", "--invalidation-mode", "unchecked-hash", "-s", home, "-p", HOME]
    library = next(path for path in home.glob("lib/python3.*") if not path.is_symlink())
    output(home / "bin" / "python", "-I", "-B", "-m", "compileall", *options, library)


def write(path, text, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(mode)


def fill(template, **values):
    return Template(template.read_text(encoding="utf-8")).substitute(values)


def add_system_files(stage, control):
    python = HOME / "bin" / "python"
    write(stage / "usr/bin/tenkame", fill(FILES / "tenkame", python=python), 0o755)
    unit = ROOT / "tenkame/service/tenkame.service"
    text = fill(unit, user="tenkame", python=python, data="/var/lib/tenkame")
    write(stage / "lib/systemd/system/tenkame.service", text)
    shutil.copytree(ROOT / "docs", stage / "usr/share/doc/tenkame")
    shutil.copy(ROOT / "LICENSE", stage / "usr/share/doc/tenkame/copyright")
    size = output("du", "-sk", stage).split()[0]
    glibc = os.confstr("CS_GNU_LIBC_VERSION").split()[1]  # pip picks wheels that suit this one.
    write(stage / "DEBIAN/control", fill(FILES / "control", size=size, glibc=glibc, **control))
    for script in ("postinst", "prerm", "postrm"):
        write(stage / "DEBIAN" / script, (FILES / script).read_text(encoding="utf-8"), 0o755)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    parser.add_argument("--wheelhouse", type=Path, help="install from these wheels, with no index")
    parser.add_argument("--quick", action="store_true", help="neither compile nor compress")
    options = parser.parse_args()
    for program in ("dpkg-deb", "micromamba"):
        if not shutil.which(program):
            sys.exit(f"build-deb: {program} is needed, and is not on PATH")
    os.umask(0o022)
    control = {"version": version(), "architecture": output("dpkg", "--print-architecture")}
    options.out.mkdir(parents=True, exist_ok=True)
    package = options.out / "tenkame_{version}_{architecture}.deb".format(**control)
    with TemporaryDirectory(prefix="tenkame-deb-") as folder:
        stage = Path(folder, "stage")
        home = stage / HOME.relative_to("/")
        install_program(home, options.wheelhouse)
        if not options.quick:
            compile_program(home)
        add_system_files(stage, control)
        output("chmod", "-R", "u=rwX,go=rX", stage)
        compression = "-Znone" if options.quick else "-Zzstd"
        output("dpkg-deb", "--root-owner-group", compression, "--build", stage, package)
    print(package)


if __name__ == "__main__":
    main()
