import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nvdisasm import PROGRAMS, needs_nvdisasm, register_uses

from ncutui.code import sass
from ncutui.readers import open_report
from support import corpus, sample


def spelled_out(registers):
    """`R4-6` is R4, R5 and R6."""
    return {
        f"{bank}{number}"
        for bank, first, last in re.findall(r"([A-Z]+)(\d+)(?:-(\d+))?", registers)
        for number in range(int(first), int(last or first) + 1)
    }


# As nvdisasm's life ranges give them, for chips from Turing to Blackwell.
@pytest.mark.parametrize(
    ("text", "writes", "reads"),
    [
        ("LDG.E R7, desc[UR6][R6.64]", "R7", "UR6-7 R6-7"),
        ("@!P0 LDG.E.128 R4, desc[UR4][R2.64+0x10]", "R4-7", "P0 UR4-5 R2-3"),
        ("LDG.E.ENL2.256 R12, R8, desc[UR8][R6.64]", "R8-15", "R6-7 UR8-9"),
        ("STG.E.64 desc[UR4][R2.64], R8", "", "UR4-5 R2-3 R8-9"),
        ("REDG.E.ADD.F32x4.FTZ.RN.STRONG.GPU desc[UR4][R2.64], R16", "", "R2-3 R16-19 UR4-5"),
        ("ATOMG.E.CAS.64.STRONG.GPU PT, R4, [R26], R4, R6", "R4-5", "R4-7 R26-27"),
        ("ATOMS.CAST.SPIN.64 P0, [R21], R4, R6", "P0", "R4-7 R21"),
        ("LDSM.16.MT88.4 R20, [R167+0x18c00]", "R20-23", "R167"),
        ("LDTM.16dp256bit R8, tmem[UR6]", "R8-11", "UR6"),
        ("STTM.16dp128bit.x2 tmem[UR6+0x40], R12", "", "R12-15 UR6"),
        ("SUST.D.BA.2D.128.STRONG.SM.TRAP [R24], R20, UR4", "", "R20-25 UR4"),
        ("TLD.SCR.LZ RZ, R13, R29, 0x0, 0x58, 1D, 0x1", "R13", "R29"),
        ("TLD4.SCR.R R26, R24, R0, R19, 0x0, 0x58, 2D", "R24-27", "R0 R19"),
        ("UTMALDG.4D [UR16], [UR10], desc[UR12]", "", "UR10-13 UR16-21"),
        ("@UP3 UTMASTG.3D [UR32], [UR22]", "", "UP3 UR22-23 UR32-35"),
        ("UBLKCP.S.G [UR8], [UR16], UR4", "", "UR4 UR8-9 UR16-17"),
        ("SYNCS.PHASECHK.TRANS64.TRYWAIT P3, [R8+UR31], R3", "P3", "R3 R8 UR31"),
        ("SYNCS.ARRIVE.TRANS64.A1T0 R2, [UR9], RZ", "R2-3", "UR9"),
        ("IMAD.WIDE R16, R11, 0x10, R16", "R16-17", "R11 R16-17"),
        ("IMAD.HI.U32 R10, P0, R17, R21, R10", "P0 R10", "R10-11 R17 R21"),
        ("IADD3 R2, P1, P2, R2, R35, R0", "P1-2 R2", "R0 R2 R35"),
        ("ISETP.GE.AND P0, PT, R0, UR9, PT", "P0", "R0 UR9"),
        ("ISETP.GE.U64.AND P0, PT, R16, R14, PT", "P0", "R14-17"),
        ("IMNMX.S64 PT, PT, R10, R10, R12, PT, !PT", "R10-11", "R10-13"),
        ("SHF.R.U64 R0, R2, UR8, R3", "R0", "R2-3 UR8"),
        ("PLOP3.LUT P0, PT, P0, P1, P2, 0xe0, 0x0", "P0", "P0-2"),
        ("DADD R14, R2, R6", "R14-15", "R2-3 R6-7"),
        ("FFMA2 R8, R6.F32x2.HI_LO, R8.F32x2.HI_LO, R10.F32x2.HI_LO", "R8-9", "R6-11"),
        ("F2I.U64.TRUNC R6, R6", "R6-7", "R6"),
        ("F2I.F64.TRUNC R15, R14", "R15", "R14-15"),
        ("I2F.F64.U16 R10, R26", "R10-11", "R26"),
        ("F2F.F32.F64 R0, R10", "R0", "R10-11"),
        ("CS2R R10, SRZ", "R10-11", ""),
        ("CS2R.32 R18, SRZ", "R18", ""),
        ("SHFL.BFLY PT, R9, R8, 0x1, 0x1f", "R9", "R8"),
        ("MATCH.ANY.U64 R9, R12", "R9", "R12-13"),
        ("VOTEU.ALL UP0, P0", "UP0", "P0"),
        ("VOTE.ANY R0, PT, P0", "R0", "P0"),
        ("R2UR.OR P0, UR8, R12", "P0 UR8", "R12"),
        ("HMMA.16816.F32 R12, R100, R44, R12", "R12-15", "R12-15 R44-45 R100-103"),
        ("HMMA.1688.F16 R16, R10, R12, R16", "R16-17", "R10-12 R16-17"),
        ("HMMA.SP.16832.F32 R16, R8, R12, R16, R0, 0x0", "R16-19", "R0 R8-19"),
        ("IMMA.8816.S8.S8 R12, R0.ROW, R7.reuse.COL, R12", "R12-13", "R0 R7 R12-13"),
        ("QMMA.16832.F32.E4M3.E4M3 R12, R4, R8, R12", "R12-15", "R4-9 R12-15"),
        ("DMMA.8x8x4 R8, R2, R4, R8", "R8-11", "R2-5 R8-11"),
        ("HGMMA.64x128x16.F32.BF16 R24, gdesc[UR24], RZ, !UPT", "R24-87", "UR24-27"),
        ("HGMMA.64x16x16.F16 R24, R28, gdesc[UR4], R24", "R24-27", "R24-31 UR4-7"),
        ("BRA !P0, 0x7f00", "", "P0"),
        ("RET.REL.NODEC R10, 0x7f00", "", "R10-11"),
        ("???", "", ""),
    ],
)
def test_registers(text, writes, reads):
    operation = sass.parse(text)
    assert (operation.writes, operation.reads) == (spelled_out(writes), spelled_out(reads))


@pytest.mark.parametrize(
    ("text", "falls_through"),
    [("RET.REL.NODEC R4, 0x100", False), ("EXIT P1", True), ("BRA.DIV UR4, 0x100", True), ("BRX R4, -0x60", False)],
)
def test_only_a_condition_lets_an_end_fall_through(text, falls_through):
    assert sass.parse(text).falls_through is falls_through


@settings(derandomize=True, max_examples=300)
@given(
    st.sampled_from(["HGMMA", "HMMA", "F2F", "TEX", "VOTE", "UTMALDG", "UBLKCP", "LDTM", "SULD", "PLOP3"]),
    st.lists(st.sampled_from([".64x8x16", ".1688", ".F64", ".2D", ".256", ".x4", ".NEW"]), max_size=3),
    st.lists(st.sampled_from(["R2", "PT", "[R4]", "0x3", "gdesc[UR4]"]), max_size=3),
)
def test_a_form_that_we_have_not_seen_is_no_error(opcode, modifiers, operands):
    assert sass.parse(f"{opcode}{''.join(modifiers)} {', '.join(operands)}".strip()).opcode == opcode


def agrees(use):
    ours = sass.parse(use.sass)
    if ours.opcode == "CALL":  # nvdisasm adds all that the callee may touch.
        return ours.reads <= use.reads and not ours.writes
    writes, reads = use.writes, use.reads
    if ours.opcode == "LDGSTS":  # It shows the predicate that fills with zeros as written too.
        writes -= reads
    if ".64" in use.sass and "desc[" not in use.sass and re.match("LD|ST|ATOM|RED", ours.opcode):
        reads = {name for name in reads if name in ours.reads or name[0] != "U"}  # Ampere hides the descriptor.
    return (ours.writes, ours.reads) == (writes, reads)


@needs_nvdisasm
@pytest.mark.parametrize("path", [pytest.param(sample("before"), id="before"), *corpus("h200/*.ncu-rep", "public/*")])
def test_every_instruction_agrees_with_the_life_ranges_of_nvdisasm(path, tmp_path):
    report = open_report(path)
    uses = set()
    for launch in {launch.mangled_name: launch for launch in report.launches()}.values():
        if binary := report.code(launch).binary():
            for nvdisasm in PROGRAMS:
                uses |= register_uses(nvdisasm, binary, tmp_path)
    if not uses and path != sample("before"):
        pytest.skip("this nvdisasm gives no life ranges for its modules")
    assert uses
    assert [use for use in uses if not agrees(use)] == []
