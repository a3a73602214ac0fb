from pathlib import Path


class DataError(ValueError):
    """The data folder cannot be trained on."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path, self.cause = path, cause
