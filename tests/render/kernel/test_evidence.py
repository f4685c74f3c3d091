from runs import INSPECTOR, recorded

from ncutui.render.kernel.findings import findings_page
from ncutui.render.page import Grid, Prose
from support import needs_ncu_report


def worst_instructions(page):
    titles = [str(block.text) if isinstance(block, Prose) else "" for block in page]
    grid = page[titles.index("Worst instructions") + 1]
    assert isinstance(grid, Grid)
    return grid


@needs_ncu_report
def test_instructions_of_one_line_are_told_apart_by_their_offsets():
    """This kernel reads three fields of a structure on one line."""
    row = recorded("zoo").rows[2]
    assessment = INSPECTOR.assessment(row)
    grid = worst_instructions(findings_page(assessment, INSPECTOR.listing(row)))
    offsets = [target.address - assessment.launch.function_starts[0] for target in grid.targets]
    assert len({cells[0] for cells in grid.rows}) == 1
    assert len(set(offsets)) == 3
    assert [int(cells[1], 16) for cells in grid.rows] == offsets

    undecoded = worst_instructions(findings_page(assessment))
    assert [int(cells[0], 16) for cells in undecoded.rows] == offsets
