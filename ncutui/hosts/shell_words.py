"""Paths and bytes as the far side's `sh` has to be given them."""

import re
import shlex

_HOME = re.compile(r"~(?:[A-Za-z_][\w.-]*)?(?:/|\Z)", re.ASCII)
_NOT_PLAIN = re.compile(rb"[^\w \n.,;:(){}=+*/<>]")


def path_word(path: str) -> str:
    """Return the path quoted, but for a leading `~/` or `~user/`, and never to be taken for an option."""
    if home := _HOME.match(path):
        rest = path[home.end() :]
        return home[0].removesuffix("/") + "/" + shlex.quote(rest)
    if path.startswith("/"):
        return shlex.quote(path)
    return shlex.quote(f"./{path}")


def printing(data: bytes) -> str:
    """Return a command that prints exactly these bytes."""
    escaped = _NOT_PLAIN.sub(lambda byte: b"\\%03o" % byte[0][0], data)
    return f"printf '{escaped.decode()}'"
