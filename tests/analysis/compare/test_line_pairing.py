from ncutui.analysis.compare.line_pairing import pair_lines
from ncutui.code.disassembler import Disassembly
from ncutui.code.listing import Listing
from ncutui.model import Instruction, Launch, MetricTable


def listing(*lines, path="absent/k.cu", embedded=True):
    """Every line but comments has an instruction."""
    code = [Instruction(16 * at, "NOP", "", path, at) for at, line in enumerate(lines, 1) if not line.startswith("//")]
    return Listing(
        Launch(0, "k", MetricTable()), Disassembly(tuple(code)), {path: "\n".join(lines)} if embedded else {}
    )


def numbers(before, after):
    return {
        tuple(
            None if index is None else side.lines[index].number
            for side, index in zip((before, after), pair, strict=True)
        )
        for pair in pair_lines(before, after)
    }


def test_lines_pair_though_shifted_reindented_or_in_a_renamed_file():
    after = listing("// note", "  a = 1;", "new();", "b=2;", path="absent/k2.cu")
    assert numbers(listing("a = 1;", "b = 2;"), after) == {(1, 2), (None, 3), (2, 4)}


def test_an_edited_line_pairs_by_its_place_and_a_moved_one_by_its_text():
    before = listing("moved();", "a();", "b();", "x = in[i * n];", "c();")
    after = listing("a();", "b();", "x = in[i];", "c();", "moved();")
    assert numbers(before, after) == {(1, 5), (2, 1), (3, 2), (4, 3), (5, 4)}


def test_a_rewrite_pairs_nothing():
    assert numbers(listing("a();"), listing("b();", "c();")) == {(1, None), (None, 1), (None, 2)}


def test_without_text_on_one_side_lines_pair_by_number():
    assert numbers(listing("a();", "b();", embedded=False), listing("//", "b();", "c();")) == {
        (1, None),
        (2, 2),
        (None, 3),
    }
