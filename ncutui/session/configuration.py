"""The user's configuration file. It is theirs to edit, so a change keeps all else in it, comments included."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_config_path

from ..errors import InputError
from ..model.text import inert

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

VERSION = 1


def configuration_path() -> Path:
    if named := os.environ.get("NCUTUI_CONFIG"):
        return Path(named)
    return user_config_path("ncutui") / "config.toml"


def saved_columns() -> list[str]:
    """Return the metrics that are columns of the overview. Raises InputError if the file cannot be used."""
    path = configuration_path()
    text = _read(path)
    if not text:
        return []
    return list(dict.fromkeys(map(str, _columns(_parse(text, path), path))))


def save_column(name: str) -> None:
    """Add a metric to the overview's columns. Raises InputError, and leaves the file as it was, if that fails."""

    def add(columns: list[str]) -> None:
        if name not in columns:
            columns.append(name)

    _edit_columns(add)


def forget_column(name: str) -> None:
    """Take a metric from the overview's columns. It fails as `save_column` does."""

    def remove(columns: list[str]) -> None:
        while name in columns:
            columns.remove(name)

    _edit_columns(remove)


def _edit_columns(edit: Callable[[list[str]], None]) -> None:
    path = configuration_path()
    document = _parse(_read(path), path)  # Read again, as an editor or another explorer may have changed it.
    document.setdefault("version", VERSION)
    edit(_columns(document, path))
    _write(path, document.as_string())


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise _error(path, f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise _error(path, "is not UTF-8, as TOML must be") from None


def _parse(text: str, path: Path) -> "TOMLDocument":
    import tomlkit  # Most users have no file, and their first frame need not wait for this.
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise _error(path, f"is not valid TOML: {error}") from None
    version = document.get("version", VERSION)
    if version != VERSION:
        raise _error(path, f"has version {version!r}, and this ncutui reads only version {VERSION}")
    return document


def _columns(document: "TOMLDocument", path: Path) -> list[str]:
    """Return the document's own list of columns, which is added if it has none."""
    overview = document.setdefault("overview", {})
    columns = None
    if isinstance(overview, dict):
        overview.setdefault("columns", [])
        columns = document["overview"]["columns"]  # Afresh: of a table written in two places, `overview` is a copy.
    if not isinstance(columns, list) or not all(isinstance(name, str) and name for name in columns):
        raise _error(path, "needs a list of metrics' names as overview.columns")
    return columns


def _write(path: Path, text: str) -> None:
    """Replace the file in one step, so that a full disk or a crash leaves the old one."""
    target = Path(os.path.realpath(path))  # A link into a repository of dotfiles stays a link.
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise _error(path, "is not a file that can be written")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(text.encode())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _error(path, f"cannot be written: {error.strerror}") from None


def _error(path: Path, problem: str) -> InputError:
    return InputError(inert(f"{path} {problem}"))
