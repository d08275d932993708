"""The package's one error."""


class DocumentError(ValueError):
    """A file cannot be read. The message says why."""
