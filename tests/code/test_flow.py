import pytest

from ncutui.code import sass
from ncutui.code.flow import AWAITED, Flow
from ncutui.model import Instruction


@pytest.mark.parametrize(
    ("text", "writes", "reads"),
    [
        ("LDG.E R7, desc[UR6][R6.64]", "R7", "UR6 R6 R7"),
        ("@!P0 LDG.E.128 R4, [R2.64+0x10]", "R4 R5 R6 R7", "P0 R2 R3"),
        ("STG.E.64 [R2.64], R8", "", "R2 R3 R8 R9"),
        ("IMAD.WIDE R4, R0, 0x4, RZ", "R4 R5", "R0"),
        ("DADD R14, R2, R6", "R14 R15", "R2 R3 R6 R7"),
        ("SHFL.BFLY PT, R9, R8, 0x1, 0x1f", "R9", "R8"),
        ("ISETP.GE.AND P0, PT, R0, UR9, PT", "P0", "R0 UR9"),
        ("LEA R6, P0, R4, UR4, 0x2", "R6 P0", "R4 UR4"),
        ("LDSM.16.MT88.4 R20, [R167+0x18c00]", "R20 R21 R22 R23", "R167"),
        ("BRA !P0, 0x7f00", "", "P0"),
        ("???", "", ""),
    ],
)
def test_registers(text, writes, reads):
    operation = sass.parse(text)
    assert (operation.writes, operation.reads) == (set(writes.split()), set(reads.split()))


def flow(*texts):
    return Flow([Instruction(0x100 + 16 * index, text) for index, text in enumerate(texts)])


def test_a_load_is_found_round_a_loop():
    loop = flow("MOV R1, RZ", "FADD R0, R0, R1", "LDG.E R1, [R2.64]", "@P0 BRA 0x110", "EXIT")
    assert loop.producer(1, AWAITED["long_scoreboard"]) == 2
    assert loop.branch_target(3) == 1


def test_an_overwritten_load_is_not_awaited_unless_the_overwrite_is_conditional():
    loads = AWAITED["long_scoreboard"]
    assert flow("LDG.E R1, [R2.64]", "MOV R1, RZ", "FADD R0, R0, R1").producer(2, loads) is None
    assert flow("LDG.E R1, [R2.64]", "@P1 MOV R1, RZ", "FADD R0, R0, R1").producer(2, loads) == 0


def test_code_before_an_exit_does_not_flow_on():
    assert flow("LDG.E R1, [R2.64]", "EXIT", "FADD R0, R0, R1").producer(2) is None
