import pytest

from ncutui.render.links import linked_message
from ncutui.render.page import ToCode, ToLine, ToSection, ToUrl


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("@source:0x7f00:here@", ToCode(0x7F00)),
        ("@sass:256:here@", ToCode(256)),
        ("@source:7f00:0x7f00@", ToCode(0x7F00)),
        ("@source:7100:0x7100@", ToCode(0x7100)),
        ("@source:zoo.cu:49:zoo.cu, line 50@", ToLine("zoo.cu", 50)),
        (r"@source:C:\work\a.cu:0:here@", ToLine(r"C:\work\a.cu", 1)),
        ("@section:Occupancy:here@", ToSection("Occupancy")),
        ("@url:here:https://example.com/a@", ToUrl("https://example.com/a")),
    ],
)
def test_each_kind_of_link_leads_to_its_place(link, target):
    text, links = linked_message(f"See {link}.")
    assert list(links) == [target] and text.plain == f"See {links[target]}."
