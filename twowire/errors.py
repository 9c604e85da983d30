"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the file, the key or line, and the cause."""
