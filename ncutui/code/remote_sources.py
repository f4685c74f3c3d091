"""Finds source files on the host that a report came from."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..hosts.shell_words import path_word
from ..hosts.ssh import ssh_host

_HEADERS = "/usr/local/cuda*/include /usr/local/cuda*/targets/*/include /opt/cuda/targets/*/include"
_SCRIPT = r"""
real() {{ readlink -f -- "$1" | tr '\n' '\0'; }}
for file in {files}; do [ -f "$file" ] && [ -s "$file" ] && real "$file"; done
printf '\1'
for folder in {folders}; do [ -d "$folder" ] && real "$folder"; done
"""


class Found(NamedTuple):
    """Real paths on the host, with no link or `..` in them."""

    files: list[Path]
    folders: list[Path]


def look_on(host: str, files: Iterable[Path], folders: Iterable[str]) -> Found:
    """Return those of the files and folders that are there, and CUDA's headers. Raises InputError if it cannot ask."""
    file_words = " ".join(path_word(str(file)) for file in files if "\0" not in str(file))
    folder_words = " ".join([*map(path_word, folders), _HEADERS])
    _, output = ssh_host(host).ask(_SCRIPT.format(files=file_words, folders=folder_words))
    found_files, _, found_folders = os.fsdecode(output).rpartition("\1")
    return Found(_paths(found_files), _paths(found_folders))


def _paths(text: str) -> list[Path]:
    return [Path(path) for path in text.split("\0") if path.startswith("/")]
