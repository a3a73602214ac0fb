from referee import CodedError


class InputError(CodedError):
    """A file cannot be read or written; the message names it and the cause."""

    def __init__(
        self,
        path: object,
        cause: str | None,
        code: str | None = None,
        *values: object,
        field: str | None = None,
    ) -> None:
        super().__init__(f"{path}: {cause}", code, *values, field=field)
        self.cause = cause
        self._parts = (str(path), cause)

    def __reduce__(self) -> tuple[object, ...]:
        """So that it can be sent from a worker process."""
        return type(self), self._parts, vars(self)
