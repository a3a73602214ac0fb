"""`tenkame backup` and `restore`.

They import the service only when run, to keep the other commands quick to start.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tenkame.cli.options import Data, keep_files_private


def backup(
    file: Annotated[Path, Argument(help="The zip file to write.")],
    data: Data = Path("tenkame-data"),
    footage: Annotated[bool, Option(help="Take the continuous recording too.")] = False,
) -> None:
    """Save the archive, clips, accounts, config, rule books and learnt tiles as one file."""
    from tenkame.service.data_folder import DataFolder
    from tenkame.service.upkeep.backup import back_up

    keep_files_private()
    back_up(DataFolder(data), file, footage=footage)
    print(
        f"{file}: {file.stat().st_size / 1e6:.1f} MB. It holds footage and passwords; lock it away."
    )


def restore(
    file: Annotated[Path, Argument(help="A file from `tenkame backup`.")],
    data: Data = Path("tenkame-data"),
) -> None:
    """Unpack a backup into a new or empty folder."""
    from tenkame.service.data_folder import DataFolder
    from tenkame.service.upkeep.restore import restore as unpack

    keep_files_private()
    unpack(file, DataFolder(data))
    print(f"Restored into {data}")
