"""Seeded fuzzing of SASS and of line tables. NCUTUI_FUZZ_CASES makes it longer."""

import os

from hypothesis import example, given, settings
from hypothesis import strategies as st

from ncutui.code import counters, sass
from ncutui.code.causes import AWAITED, cause_of
from ncutui.code.dependencies import readers, writers
from ncutui.code.disassembler import Disassembly
from ncutui.code.flow import Flow
from ncutui.code.listing import Listing
from ncutui.model import Instruction, Launch, MetricTable, Scoreboards
from ncutui.readers.ncu.cubin import _sections, find_kernel
from support import DATA

SEEDED = settings(
    derandomize=True, max_examples=int(os.environ.get("NCUTUI_FUZZ_CASES", "200")), database=None, deadline=None
)
HUGE = "9" * 5000
"""More digits than Python will convert."""

GUARDS = ["", "@P0 ", "@!UPT ", "@", f"@P{HUGE} "]
OPCODES = [
    *("LDG", "STG", "LDS", "LDGSTS", "LDGDEPBAR", "DEPBAR", "BRA", "BRX", "CALL", "RET", "EXIT", "VOTE", "PLOP3"),
    *("HMMA", "DMMA", "HGMMA", "F2F", "F2I", "TEX", "IMAD", "SULD", "UTMALDG", "UBLKCP", "LDTM", "???", ""),
]
MODIFIERS = [
    *(".E", ".64", ".256", ".F64", ".U8", ".WIDE", ".LE", ".SP", ".2D", ".0D", ".x4", ".1688", ".64x8x16", "."),
    *(".0x0x0", ".999x999x999", ".99999999x99999999x9", f".x{HUGE}", f".168{HUGE}", ".x９"),
]
OPERANDS = [
    *("R2", "R4.64", "UR4", "RZ", "PT", "!P1", "SB0", "SB9", "[R4]", "desc[UR4][R2.64+0x10]", "c[0x0][R2]", "[", "]["),
    *("0x0", "0x10", "0x20", "0xf", f"0x{HUGE}", f"R{HUGE}", "R９", "`(f)", ""),
]
INSTRUCTIONS = st.builds(
    lambda guard, opcode, modifiers, operands: f"{guard}{opcode}{''.join(modifiers)} {', '.join(operands)}".strip(),
    st.sampled_from(GUARDS),
    st.sampled_from(OPCODES),
    st.lists(st.sampled_from(MODIFIERS), max_size=3),
    st.lists(st.sampled_from(OPERANDS) | st.text(max_size=3), max_size=5),
)
SCOREBOARDS = st.none() | st.builds(Scoreboards, st.integers(0, 63), st.integers(0, 63))


@SEEDED
@given(INSTRUCTIONS | st.text())
@example("HMMA.99999999x99999999x9 R2, R4")
@example("CALL " + "a" * 10**6 + "[" * 10**6)
def test_any_text_names_no_more_registers_than_there_are(text):
    operation = sass.parse(text)
    assert len(operation.reads | operation.writes) <= 256 * text.count("R") + 256 * text.count("P")
    assert sass.mnemonic(text).startswith(operation.opcode)
    assert sass.narrow_bits(text) in (None, 8, 16)


@SEEDED
@given(st.lists(st.tuples(INSTRUCTIONS, SCOREBOARDS), max_size=6))
def test_in_any_function_a_stall_s_cause_is_of_the_awaited_kind(function):
    instructions = [
        Instruction(16 * index, text, "", "", 0, scoreboards=scoreboards)
        for index, (text, scoreboards) in enumerate(function)
    ]
    flow = Flow(instructions)
    for index in range(len(instructions)):
        for opcodes in AWAITED.values():
            cause = cause_of(flow, index, opcodes)
            assert cause is None or sass.opcode(instructions[cause].sass) in opcodes


@SEEDED
@given(st.lists(INSTRUCTIONS, max_size=6))
def test_any_function_has_blocks_registers_loops_and_links(function):
    instructions = tuple(Instruction(16 * index, text) for index, text in enumerate(function))
    listing = Listing(Launch(0, "k", MetricTable()), Disassembly(instructions), {})
    assert [index for block in listing.counters.blocks for index in block.instructions] == [*range(len(function))]
    assert (listing.by_instruction(counters.LIVE_REGISTERS) is not None) == listing.has_sass
    assert all({loop.head, loop.latch} <= set(loop.body) for loop in listing.loops)
    for index in range(len(function)):
        assert all(index in readers(listing.flow, writer) for writer in writers(listing.flow, index))


CUBIN = (DATA / "cubins" / "lineinfo.cubin").read_bytes()
LINE_TABLE = bytes(_sections(CUBIN)[b".debug_line"])


@SEEDED
@given(st.dictionaries(st.integers(0, len(LINE_TABLE) - 1), st.integers(0, 255), max_size=6))
def test_a_damaged_line_table_costs_only_the_lines(changes):
    cubin = bytearray(CUBIN)
    for position, byte in changes.items():
        cubin[CUBIN.index(LINE_TABLE) + position] = byte
    (name,) = [name[len(".text.") :].decode() for name in _sections(CUBIN) if name.startswith(b".text.")]
    binary = find_kernel(bytes(cubin), name)
    assert binary.machine_code and (binary.provenances or changes)
    assert all(each.place.file.isprintable() for each in binary.provenances.values())
