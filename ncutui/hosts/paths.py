"""Which host a path is on. A remote one is written `host:path`, as for scp."""

import os
import re

from ..errors import InputError
from .host import Host
from .local import LOCAL

# A colon before any slash. An IPv6 address is in brackets.
_REMOTE = re.compile(r"(?P<host>(?:[^/:]*@)?\[[^/\]]+\]|[^/:]+):(?P<file>.*)", re.DOTALL)
_URL = re.compile(r"(https?|s?ftp|ssh|scp|s3|gs|file)://")


def is_remote(path: str) -> bool:
    """Return whether a path is on another host. An existing local file wins over a remote one."""
    return bool(_REMOTE.fullmatch(path)) and not os.path.lexists(path)


def locate(path: str) -> tuple[Host, str]:
    """Return the host that has the file, and its path there."""
    remote = _REMOTE.fullmatch(path)
    if not (remote and is_remote(path)):
        return LOCAL, path
    if _URL.match(path):
        raise InputError("a remote report is written as for scp: HOST:PATH")
    return host_named(remote["host"]), remote["file"]


def host_named(name: str) -> Host:
    """Return the host that ssh knows by this name, or for no name this machine."""
    if not name:
        return LOCAL
    if name.count(":") == 1 and not _URL.match(name):  # An IPv6 address has more.
        raise InputError("a host is named without a colon: give its folder apart, and its port in ~/.ssh/config")

    from .ssh import ssh_host  # Slow to import, and most paths are local.

    return ssh_host(name)
