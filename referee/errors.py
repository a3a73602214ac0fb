"""The base of every error that may be shown on the dashboard, in Japanese or English."""


class CodedError(ValueError):
    """`message` is in English, for the command line and the log.

    `code` names the error's wording in dashboard/errors.toml, and `values` fill that wording's
    blanks. `field` names the input or setting at fault, so that a page can show the error there.
    """

    code: str | None = None

    def __init__(
        self, message: str, code: str | None = None, *values: object, field: str | None = None
    ) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.values = tuple(map(str, values))
        self.field = field


def coded_cause(error: BaseException) -> CodedError:
    """The first error with a code in the chain of `raise ... from`, or else one coded "other"."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, CodedError) and cause.code:
            return cause
        cause = cause.__cause__
    return CodedError(str(error), "other")
