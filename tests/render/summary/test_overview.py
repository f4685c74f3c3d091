import pytest

from ncutui.analysis.summary.fixes import Fix
from ncutui.render.layout import lay_out
from ncutui.render.summary.overview import fixes_in_brief


@pytest.mark.parametrize("width", [50, 78, 200])
def test_each_fix_keeps_to_one_line_and_keeps_the_end_of_its_name(width):
    kernel, title = "a_very_long_kernel_name" * 3 + "<half>", "Occupancy limited by registers and shared memory"
    lines = [line.text.plain for line in lay_out([fixes_in_brief([Fix(kernel, title, 1230, 100, None)] * 3)], width)]
    assert len(lines) == 3
    assert all(line.startswith("saves 1.23 µs  100%  a_") and "half>" in line and len(line) <= width for line in lines)


def test_a_title_has_the_room_that_a_short_name_leaves():
    title = "Occupancy limited by registers and shared memory"
    (line,) = lay_out([fixes_in_brief([Fix("gemm", title, 1230, 100, None)])], 78)
    assert line.text.plain.endswith(title)
