"""What the cells of a Jupyter notebook printed."""

import json
import re
from collections.abc import Iterator

from ...errors import InputError

_START = re.compile(r'\s*\{\s*"(?:cells|nbformat|nbformat_minor|metadata)"\s*:')


def is_notebook(text: str) -> bool:
    return bool(_START.match(text)) and '"cells"' in text


def printed_by_cells(text: str) -> str:
    """Return the outputs of a notebook, one after another. Raises InputError if it is damaged."""
    try:
        notebook = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"this notebook is damaged or cut short: its JSON breaks at {place}") from error
    except RecursionError as error:
        raise InputError("this notebook is damaged: its JSON nests too deeply") from error
    outputs = [output for cell in _objects(notebook.get("cells")) for output in _outputs(cell)]
    return "".join(output.removesuffix("\n") + "\n" for output in outputs if output)


def _outputs(cell: dict[str, object]) -> Iterator[str]:
    """Yield a cell's standard output, its standard error, and then each value that it shows as text."""
    outputs = _objects(cell.get("outputs"))
    for stream in ("stdout", "stderr"):  # Each is stored in pieces, which may end anywhere in a line.
        yield "".join(_text(output.get("text")) for output in outputs if output.get("name") == stream)
    for shown in _objects([output.get("data") for output in outputs]):
        yield _text(shown.get("text/plain"))


def _objects(stored: object) -> list[dict[str, object]]:
    if not isinstance(stored, list):
        return []
    return [item for item in stored if isinstance(item, dict)]


def _text(stored: object) -> str:
    """Return text that is stored whole, or as a list of lines."""
    pieces = stored if isinstance(stored, list) else [stored]
    return "".join(piece for piece in pieces if isinstance(piece, str))
