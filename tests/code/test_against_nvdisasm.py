import nvdisasm
import pytest
from nvdisasm import needs_nvdisasm

from ncutui.code import counters
from ncutui.code.disassembler import Disassembler
from ncutui.code.listing import Listing
from ncutui.readers import open_report
from support import corpus, needs_ncu_report, sample

pytestmark = [needs_nvdisasm, needs_ncu_report]
REPORTS = [pytest.param(sample("zoo"), id="zoo"), *corpus("h200/*.ncu-rep*", "ladders/*.ncu-rep", "public/gh200*")]


def kernels(path):
    """Each function's listing and binary."""
    report, disassembler = open_report(path), Disassembler()
    for launch in {launch.mangled_name: launch for launch in report.launches()}.values():
        code = report.code(launch)
        disassembly = disassembler.disassemble(launch, code)
        if disassembly.instructions and code.binary():
            yield Listing(launch, disassembly, {}), code.binary()


@pytest.mark.parametrize("path", REPORTS)
def test_live_registers(path, tmp_path):
    compared = 0
    for listing, binary in kernels(path):
        expected = nvdisasm.live_registers(binary, tmp_path)
        live = listing.by_instruction(counters.LIVE_REGISTERS)
        ours = {listing.offset(index): count for index, count in enumerate(live)}
        assert {offset: ours[offset] for offset in expected} == expected, listing.launch.full_name
        compared += len(expected)
    if not compared and path != sample("zoo"):
        pytest.skip("this nvdisasm gives no life ranges for its modules")
    assert compared


@pytest.mark.parametrize("path", REPORTS)
def test_inline_chains(path, tmp_path):
    inlined = 0
    for listing, binary in kernels(path):
        expected = nvdisasm.source_frames(binary, tmp_path)
        if path.endswith("ladders.ncu-rep"):  # nvdisasm prints no new chain where only an outer call has changed.
            expected = {at: each for at, each in expected.items() if each is not expected.get(at - 16)}
        ours = {listing.offset(index): each.inlined_at for index, each in enumerate(listing.instructions)}
        assert {offset: ours[offset] for offset in expected} == {at: each[1:] for at, each in expected.items()}
        inlined += sum(map(bool, ours.values()))
    assert inlined or path != sample("zoo")
