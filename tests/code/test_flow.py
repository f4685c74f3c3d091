import numpy as np
import pytest
from runs import INSPECTOR, recorded, summarised

from ncutui.code import counters
from ncutui.code.causes import AWAITED, cause_of, producer_of
from ncutui.code.flow import Flow
from ncutui.code.spots import awaited
from ncutui.model import Instruction, Scoreboards
from ncutui.readers import open_report
from support import corpus, needs_ncu_report

LONG = AWAITED["long_scoreboard"]
WAITS = counters.STALL_PREFIX + "long_scoreboard"


def flow(*texts):
    return Flow([Instruction(0x100 + 16 * index, text) for index, text in enumerate(texts)])


def test_a_load_is_found_round_a_loop():
    loop = flow("MOV R1, RZ", "FADD R0, R0, R1", "LDG.E R1, [R2.64]", "@P0 BRA 0x110", "EXIT")
    assert producer_of(loop, 1, AWAITED["long_scoreboard"]) == 2
    assert loop.branch_target(3) == 1


def test_an_overwritten_load_is_not_awaited_unless_the_overwrite_is_conditional():
    loads = AWAITED["long_scoreboard"]
    assert producer_of(flow("LDG.E R1, [R2.64]", "MOV R1, RZ", "FADD R0, R0, R1"), 2, loads) is None
    assert producer_of(flow("LDG.E R1, [R2.64]", "@P1 MOV R1, RZ", "FADD R0, R0, R1"), 2, loads) == 0


def test_code_before_an_exit_does_not_flow_on():
    assert producer_of(flow("LDG.E R1, [R2.64]", "EXIT", "FADD R0, R0, R1"), 2) is None


def scheduled(*rows):
    """Each row is an instruction, the scoreboards that it raises, and those that it waits for."""
    return Flow(
        [Instruction(0x100 + 16 * at, text, scoreboards=Scoreboards(*masks)) for at, (text, *masks) in enumerate(rows)]
    )


def test_overwriting_the_address_of_a_store_waits_for_the_store():
    code = scheduled(("STG.E [R2.64], R4", 0b01, 0), ("LDG.E R6, [R8.64]", 0b10, 0), ("MOV R2, RZ", 0, 0b01))
    assert cause_of(code, 2, LONG) == 0


def test_of_loads_that_share_a_scoreboard_the_one_that_is_read_is_the_cause():
    code = scheduled(("LDG.E R0, [R2.64]", 1, 0), ("LDG.E R1, [R4.64]", 1, 0), ("FADD R0, R0, 1", 0, 1))
    assert cause_of(code, 2, LONG) == 0


def test_a_load_that_was_already_waited_for_is_not_the_cause():
    code = scheduled(("LDG.E R0, [R2.64]", 1, 0), ("NOP", 0, 1), ("STL [R1], R4", 1, 0), ("MOV R4, R0", 0, 1))
    assert cause_of(code, 3, LONG) == 2


@pytest.mark.parametrize(
    ("copy", "commit"), [("LDGSTS.E.128 [R6], [R12.64]", "LDGDEPBAR"), ("UTMASTG.2D [UR8], [UR4]", "UTMACMDFLUSH")]
)
def test_the_wait_after_a_depbar_leads_to_the_asynchronous_copy(copy, commit):
    rows = [(copy, 0, 0), (commit, 0b100, 0), ("LDG.E R0, [R2.64]", 1, 0), ("DEPBAR.LE SB2, 0x0", 0, 0), ("NOP", 0, 0)]
    assert cause_of(scheduled(*rows), 4, LONG) == 0
    assert cause_of(flow(*(text for text, _, _ in rows)), 4, LONG) == 0


def test_a_wait_on_an_mbarrier_leads_to_its_try_wait():
    assert cause_of(flow("SYNCS.PHASECHK.TRANS64.TRYWAIT P2, [UR7], R4", "@!P2 NANOSLEEP.SYNCS 0xc350"), 1, LONG) == 0


@needs_ncu_report
def test_the_scoreboards_agree_with_where_the_hardware_stalled():
    listing = INSPECTOR.listing(recorded("zoo").rows[3])
    stalled = np.flatnonzero(listing.by_instruction(WAITS))
    assert stalled.size
    assert all(listing.instructions[at].scoreboards.awaited for at in stalled)
    for at, instruction in enumerate(listing.instructions):
        if listing.opcode(at) in ("LDG", "LDS"):
            assert instruction.scoreboards.raised
        if listing.opcode(at) in ("IMAD", "LEA", "NOP"):
            assert not instruction.scoreboards.raised


@needs_ncu_report
def test_a_pipelined_matmul_waits_for_its_asynchronous_copies():
    listing = INSPECTOR.listing(recorded("triton").rows[0])
    waits, caused = listing.by_instruction(WAITS), listing.by_instruction(counters.CAUSED_STALLS)
    by_copies = sum(share for at, share in enumerate(caused) if listing.opcode(at) == "LDGSTS")
    assert by_copies > 0.9 * waits.sum()
    assert listing.opcode(awaited(listing, int(waits.argmax()))) == "LDGSTS"


@pytest.mark.parametrize("path", corpus("h200/torch-block.ncu-rep"))
@pytest.mark.parametrize("launch", [5, 10, 29, 45])
def test_every_wait_of_a_warp_specialised_kernel_has_a_cause_but_its_exit(path, launch):
    listing = INSPECTOR.listing(summarised(open_report(path)).rows[launch])
    waits = listing.by_instruction(WAITS)
    at_exits = sum(samples for at, samples in enumerate(waits) if listing.opcode(at) == "EXIT")
    assert listing.by_instruction(counters.CAUSED_STALLS).sum() == waits.sum() - at_exits
    assert listing.opcode(awaited(listing, int(waits.argmax()))) == "SYNCS"


@needs_ncu_report
def test_a_wait_at_a_barrier_leads_to_that_barrier():
    (row,) = [row for row in recorded("gemm").rows if row.full_name.startswith("sgemm_shared")]
    listing = INSPECTOR.listing(row)
    waiting = int(listing.by_instruction(counters.STALL_PREFIX + "barrier").argmax())
    assert awaited(listing, waiting) == max(at for at in range(waiting) if listing.opcode(at) == "BAR")
