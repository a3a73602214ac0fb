"""`tenkame password`: the way back in when a password is lost."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from hardware import InputError
from tenkame.cli.options import Data


def password(
    name: Annotated[str, Argument(metavar="NAME", help="The account's name.")],
    data: Data = Path("tenkame-data"),
) -> None:
    """Set a new password for an account, and sign it out everywhere."""
    from dashboard import ArchiveError  # Imported here, to keep the other commands quick to start.
    from tenkame.service.data_folder import DataFolder

    try:
        with DataFolder(data).open_archive(create=False) as archive:
            if (account := archive.accounts.named(name)) is None:
                names = ", ".join(each.name for each in archive.accounts.all()) or "none yet"
                raise InputError(data, f"no account is called {name!r} (there are: {names})")
            new = typer.prompt("New password", hide_input=True, confirmation_prompt=True, err=True)
            archive.accounts.change(account.id, password=new)
            archive.accesses.add(account.name, "console", "password")
    except ArchiveError as error:
        raise InputError(data, str(error)) from error
    print(f"{account.name} can now sign in with the new password.")
