"""The exceptions that users see."""

MORE_ROOM = "Set TMPDIR to a folder with room"


class InputError(Exception):
    """Something given to ncutui cannot be used. The message is one line that names the cause."""

    exit_status = 2


class RunError(InputError):
    """What was asked for is sound, but this machine cannot profile it."""

    exit_status = 1
