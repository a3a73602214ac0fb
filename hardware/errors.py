class InputError(ValueError):
    """A file cannot be read or written; the message names it and the cause."""

    def __init__(self, path: object, cause: str | None) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause = cause
        self._parts = (str(path), cause)

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can be sent from a worker process."""
        return type(self), self._parts
