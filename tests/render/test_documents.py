import csv
import io
import json
import math

import pytest
from markdown_it import MarkdownIt
from rich.text import Text

from ncutui.model.text import inert
from ncutui.render import documents
from ncutui.render.page import Drawing, Grid, Heading, Line, Prose

HOSTILE = [
    *("kernel<float[4]>[/b]", "<img src=x>", "![a](b) [c](d)", "a|b `c` *d* __e__ ~~f~~", "&lt;\\", "l1tex__t_sectors"),
    *("# title", "- item", "1. item", "12) item", "> quote", "---", "```"),
]


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_shows_text_as_it_is(text):
    page = [Heading(text), Prose(text), Grid(["name"], [[text]], "l")]
    tokens = MarkdownIt("gfm-like").parse(documents.markdown(page))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert all(child.type == "text" for children in inline for child in children)
    shown = ["".join(child.content for child in children).replace("\u200b", "") for children in inline]
    assert shown == [text, text, "name", text]


def test_a_drawing_cannot_close_its_fence():
    (fence,) = MarkdownIt().parse(documents.markdown([Drawing(lambda _: [Line(Text("```")), Line(Text("<b>"))])]))
    assert fence.content == "```\n<b>\n"


def test_a_spreadsheet_runs_nothing_and_numbers_stay_numbers():
    out = io.StringIO()
    documents.write_csv([["=1+1", "@P0 EXIT", " +A1", "-2+3", -2.5, "-2.5%", math.nan, None, ["a"]]], out)
    assert next(csv.reader([out.getvalue()])) == [
        "'=1+1",
        "'@P0 EXIT",
        "' +A1",
        "'-2+3",
        "-2.5",
        "-2.5%",
        "",
        "",
        '["a"]',
    ]


def test_json_has_null_for_nan():
    out = io.StringIO()
    documents.write_json([{"a": math.nan, "b": math.inf, "c": 0}], out)
    assert json.loads(out.getvalue()) == [{"a": None, "b": None, "c": 0}]


def test_control_characters_are_spelled_out():
    assert inert("\x1b[2J\n\x9b\u202e核") == "\\x1b[2J\\x0a\\x9b\\u202e核"
