"""The login that a run on another host starts with."""

from ..errors import InputError, RunError
from ..hosts.host import Host
from ..hosts.transfer import QUIETLY, Transfer
from ..model.text import inert


def log_in(host: Host, transfer: Transfer = QUIETLY) -> None:
    """Log in to the host, unless that is done. By default ssh may ask for a password on the terminal."""
    try:
        host.log_in(transfer)
    except InputError as error:
        raise RunError(f"{inert(host.name)}: {error}") from error
