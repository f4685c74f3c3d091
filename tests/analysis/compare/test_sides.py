"""Two builds side by side."""

import csv
import random
import threading
from functools import cache

import pytest
from pytest import approx

from ncutui.analysis.compare.alignment import Match, align
from ncutui.analysis.compare.sass_alignment import align_sass
from ncutui.analysis.compare.sides import Sides, possible_sides
from ncutui.analysis.compare.source_alignment import align_source
from ncutui.code.disassembler import Disassembly
from ncutui.code.listing import Listing
from ncutui.errors import InputError
from ncutui.model import Instruction, Launch, MetricTable
from ncutui.render.compare.sides import sides_table
from ncutui.session import Session
from ncutui.session.inspections import Inspections
from ncutui.session.workers import Workers
from support import CORPUS, DATA, needs_corpus, needs_ncu_report, rows, run, sample

SIGNS = {Match.SAME: "=", Match.EDITED: "~", Match.UNRELATED: "!"}


def compiled(*texts, start=0x1000):
    """`BRA @3` goes to the instruction with that index."""
    code = []
    for index, text in enumerate(texts):
        text, _, target = text.partition("BRA @")
        text += f"BRA {start + 16 * int(target):#x}" if target else ""
        code.append(Instruction(start + 16 * index, text))
    return Listing(Launch(0, "k", MetricTable()), Disassembly(tuple(code)), {})


def written(text, *with_code, embedded=True):
    code = [Instruction(16 * number, "FADD R0, R0, R0", "", "absent/k.cu", number) for number in with_code]
    return Listing(Launch(0, "k", MetricTable()), Disassembly(tuple(code)), {"absent/k.cu": text} if embedded else {})


@cache
def listing_of(path, name):
    session = Session()
    session.open([path])
    snapshot = session.read()
    return snapshot.inspector.listing(next(row for row in snapshot.summary.rows if row.launch().function_name == name))


def common_length(old, new):
    lengths = [0] * (len(new) + 1)
    for item in old:
        above = lengths[:]
        for at, other in enumerate(new):
            lengths[at + 1] = above[at] + 1 if item == other else max(above[at + 1], lengths[at])
    return lengths[-1]


@pytest.mark.parametrize("seed", range(10))
def test_as_many_items_match_as_can(seed):
    chance = random.Random(seed)
    old, new = (chance.choices("abc", k=chance.randrange(30)) for _ in range(2))
    same = [row for row in align(list(enumerate(old)), list(enumerate(new)), Match.SAME) if row.match is Match.SAME]
    assert len(same) == common_length(old, new)
    assert all(old[row.old] == new[row.new] for row in same)


@pytest.mark.parametrize("seed", range(20))
def test_every_instruction_is_shown_once_and_in_order_however_loops_lie(seed):
    chance = random.Random(seed)

    def program():
        count = chance.randrange(1, 40)
        choices = ["FADD R1, R2, R3", "LDS R1, [R2]", "LDS.64 R4, [R2]"]
        texts = [chance.choice([*choices, f"@P0 BRA @{chance.randrange(count)}"]) for _ in range(count)]
        return compiled(*texts, "EXIT")

    before, after = program(), program()
    aligned = align_sass(before, after)
    assert [row.old for row in aligned if row.old is not None] == list(range(len(before.instructions)))
    assert [row.new for row in aligned if row.new is not None] == list(range(len(after.instructions)))


def test_register_numbers_addresses_and_padding_are_no_change():
    before = compiled("LDG.E R2, desc[UR4][R4.64]", "FFMA R0, R2.reuse, R2, R0", "@!P0 BRA @0", "EXIT", "NOP")
    after = compiled("LDG.E R9, desc[UR6][R2.64+-0x40]", "FFMA R7, R9, R9, R7", "@!P2 BRA @0", "EXIT", start=0x7000)
    assert [SIGNS[row.match] for row in align_sass(before, after)] == ["="] * 4


def test_another_width_or_constant_is_an_edit_and_another_opcode_is_not():
    before = compiled("LDG.E R2, [R4.64]", "IMAD R0, R0, 0x20, R1", "DADD R0, R0, R2", "EXIT")
    after = compiled("LDG.E.128 R8, [R4.64]", "IMAD R0, R0, 0x21, R1", "FADD R0, R0, R2", "EXIT")
    assert [SIGNS[row.match] for row in align_sass(before, after)] == ["~", "~", "!", "="]


def test_a_loop_lies_beside_the_loop_and_not_beside_its_peeled_trips():
    body = ["LDG.E R2, [R4.64]", "FFMA R0, R2, R2, R0"]
    before = compiled(*body, "@P0 BRA @0", "EXIT")
    after = compiled(*body, *body, *body, "@P0 BRA @4", *body, "EXIT")
    partners = {row.old: row.new for row in align_sass(before, after)}
    assert [partners[index] for index in range(4)] == [4, 5, 6, 9]


SOURCE = """constexpr int PAD = {pad};
constexpr int OTHER = {pad};

void elsewhere() {{
    use({pad});
}}

void kernel() {{
    float tile[32 + PAD];
    out[i] = tile[{index}];
}}
"""


def test_source_is_the_function_and_the_edited_constants_that_it_uses():
    before = written(SOURCE.format(pad=0, index="i * n"), 10)
    after = written("// A note.\n" + SOURCE.format(pad=1, index="i"), 11)
    found = [
        (before.lines[old].number, SIGNS[match], after.lines[new].number)
        for old, new, match in align_source(before, after)
    ]
    assert found == [(1, "~", 2), (8, "=", 9), (9, "=", 10), (10, "~", 11), (11, "=", 12)]


def test_without_text_no_line_is_called_an_edit():
    aligned = align_source(written("", 10, 11, embedded=False), written("", 10, 12, embedded=False))
    assert [SIGNS[row.match] for row in aligned] == ["=", "!"]


def test_without_counters_or_lines_sass_is_compared_by_size():
    (sides,) = possible_sides(compiled("MOV R0, RZ", "EXIT"), compiled("MOV R0, RZ", "S2R R1, SR_TID.X", "EXIT"))
    assert [(change.before, change.after) for change in sides.changes] == [(0, 1)]


@needs_ncu_report
@pytest.mark.parametrize("by_line", [True, False])
def test_a_bank_conflict_that_went_is_among_the_changes(by_line):
    before, after = (listing_of(sample(name), "rotate") for name in ("before", "after"))
    sides = Sides(before, after, by_line=by_line)
    conflicts = [row for row in sides.rows if row.old is not None and sides.old.excess_pct(row.old)]
    assert [sides.old.excess_pct(row.old) for row in conflicts] == approx([100 * 31 / 32] * len(conflicts))
    assert any(sides.rows[change.focus] in conflicts for change in sides.changes[:5])
    assert not any(sides.new.excess_pct(row.new) for row in conflicts)


@needs_ncu_report
@pytest.mark.parametrize("width", [1, 20, 78, 79, 200])
def test_rows_fit_any_width(width):
    for sides in possible_sides(*(listing_of(sample("gemm"), name) for name in ("sgemm_shared", "sgemm_registers"))):
        assert all(line.text.cell_len <= max(3, width) for line in sides_table(sides, sides.rows[:30]).draw(width))


@needs_corpus
@needs_ncu_report
def test_the_largest_change_of_each_gemm_step_is_at_a_line_that_the_step_is_about():
    path = str(CORPUS / "ladders/ladders.ncu-rep")
    steps = list(csv.DictReader((CORPUS / "ladders/ladders.tsv").read_text().splitlines(), delimiter="\t"))
    for step in steps[:3]:
        before, after = listing_of(path, step["before"]), listing_of(path, step["after"])
        sides = Sides(before, after, by_line=True)
        olds = [sides.rows[number].old for number in sides.changes[0].rows]
        assert {str(before.lines[old].number) for old in olds if old is not None} & set(step["lines"].split(","))


@needs_ncu_report
def test_diff_sass_has_each_sides_instructions_and_all_its_time():
    found = rows("diff", sample("gemm"), sample("gemm"), "--pair", "sgemm_coalesced=sgemm_shared", "--sass")
    for side, launch in {"before": 1, "after": 2}.items():
        (summary,) = rows("summary", sample("gemm"), "--launch", launch)
        listed = rows("source", sample("gemm"), "--launch", launch, "--sass")
        shown = [row for row in found if row[f"{side}_sass"]]
        assert [(row[f"{side}_sass"], row[f"{side}_samples"]) for row in shown] == [
            (row["sass"], row["samples"]) for row in listed[: len(shown)]
        ]
        assert not any(row["executed"] for row in listed[len(shown) :])
        assert sum(row[f"{side}_duration_ns"] for row in shown) == approx(summary["duration_ns"])
    assert {row["change"] for row in found if (row["after_sass"] or "").startswith("LDS")} == {"added"}


@needs_ncu_report
def test_diff_sass_prints_the_largest_changes_of_each_step():
    steps = ("--step", "sgemm_naive", "--step", "sgemm_coalesced", "--step", "sgemm_shared")
    text = run("diff", sample("gemm"), *steps, "--sass", "--top", 1).stdout
    assert "sgemm_naive #0 → sgemm_coalesced #1" in text and "sgemm_coalesced #1 → sgemm_shared #2" in text
    assert (text.count("Change 1:"), text.count("Change 2:")) == (2, 0)


@needs_ncu_report
def test_diff_sass_leaves_the_gate_in_force():
    result = run("diff", sample("after"), sample("before"), "--kernel", "brighten", "--sass", "--fail-above", 5)
    assert result.returncode == 1 and "LDG" in result.stdout


def test_diff_sass_says_when_there_is_none():
    export = DATA / "exports" / "basic.csv"
    (warning,) = run("diff", export, export, "--sass").stderr.splitlines()
    assert "more kernels have no SASS" in warning
    assert "copy_strided has no SASS" in run("diff", export, export, "--sass", "--kernel", "copy_strided").stderr
    assert run("diff", sample("zoo"), sample("gemm"), "--sass").returncode == 2


def test_a_worker_aligns_and_its_failure_can_be_shown(monkeypatch):
    may_go_on = threading.Event()
    is_ready = threading.Event()

    def slow_and_failing(before, after):
        may_go_on.wait(60)
        raise MemoryError

    monkeypatch.setattr("ncutui.analysis.compare.sides.possible_sides", slow_and_failing)
    aligned = Inspections(None, Workers(print), is_ready.set).align(None, None)
    assert not aligned.done()
    may_go_on.set()
    assert is_ready.wait(60)
    with pytest.raises(InputError, match="MemoryError"):
        aligned.result()
