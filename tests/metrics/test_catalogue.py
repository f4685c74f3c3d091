"""Code asks the catalogue for a quantity, so that a chip's own spellings apply everywhere."""

import ast
import re

import pytest

from support import ROOT

# These define the names, or run in a process that imports nothing of ours.
EXEMPT = ("ncutui/metrics/", "ncutui/model/", "ncutui/readers/", "ncutui/code/child.py")
RAW_NAME = re.compile(r"[a-z0-9]__[a-z]|inst_executed|memory_l[12]_|pcsamp_|pct_of_peak|_issue_stalled")
FILTER_EXAMPLE = re.compile(r"[\w.]+[<>]=?\d")


def raw_names(source):
    """The strings that hold a raw name, apart from docstrings, the help of options, and examples of a filter."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = [node.value for node in nodes if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)]
    helps = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "help"]
    for_readers = {part for node in docstrings + helps for part in ast.walk(node)}
    constants = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in for_readers]
    return [text for text in constants if isinstance(text, str) and RAW_NAME.search(FILTER_EXAMPLE.sub("", text))]


def test_no_raw_name_is_outside_the_catalogue():
    paths = [path for folder in ("ncutui", "rules", "screens") for path in (ROOT / folder).rglob("*.py")]
    sources = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    found = {name: raw_names(source) for name, source in sources.items() if not name.startswith(EXEMPT)}
    assert "ncutui/analysis/kernel/traffic.py" in found
    assert {name: strings for name, strings in found.items() if strings} == {}


@pytest.mark.parametrize(
    ("source", "is_caught"),
    [
        ('launch.get("dram__bytes_read.sum")', True),
        ('name = f"lts__t_sectors_{client}.sum"', True),
        ('name = stem + ".pct_of_peak_sustained_elapsed"', True),
        ('instances("inst_executed")', True),
        ('"""Return `L2` for `lts__t_sectors.sum`."""', False),
        ('option("--metric", help="Such as dram__bytes.sum")', False),
        ('examples = ["launch__registers_per_thread>64"]', False),
        ('is_main = __name__ == "__main__"', False),
    ],
)
def test_the_search_tells_names_from_examples(source, is_caught):
    assert bool(raw_names(source)) == is_caught
