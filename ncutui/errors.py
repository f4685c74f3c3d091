"""The one exception that users see."""


class InputError(Exception):
    """Something given to ncutui cannot be used. The message is one line that names the cause."""
