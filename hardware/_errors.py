class InputError(ValueError):
    """A file cannot be read or written; the message names it and the cause."""

    def __init__(self, path: object, cause: str | None) -> None:
        super().__init__(f"{path}: {cause}")
