class ArchiveError(ValueError):
    """The archive cannot be opened, or cannot do what was asked; the message says why."""


class NotFound(ArchiveError):
    """There is no such incident, hand, game or event."""


class Conflict(ArchiveError):
    """Someone else changed it since the caller last looked."""
