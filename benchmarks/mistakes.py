"""How many mistake files are right today: `python -m benchmarks.mistakes DIR`."""

import argparse
import sys
from pathlib import Path

from tenkame import InputError
from tenkame.mistakes import reproduce
from tests.support.figures.intervals import share
from tests.support.figures.mistakes import differences


def run(folder: Path) -> bool:
    right = total = 0
    for path in sorted(folder.glob("*.zip")):
        try:
            case = reproduce(path)
        except InputError as error:
            case, found = None, [str(error)]
        else:
            found = differences(case) if case else ["not a mistake file"]
        right, total = right + (not found), total + 1
        print(f"{path.name}: {'; '.join(found) or 'right'}")
    print(f"Right with no correction: {share(right, total)}" if total else "There is no *.zip.")
    return 0 < right == total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    sys.exit(not run(parser.parse_args().folder))
