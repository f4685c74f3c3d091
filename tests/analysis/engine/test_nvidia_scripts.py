"""The scripts of an installed Nsight Compute, against what ncu stored when it ran its own."""

from pathlib import Path

import pytest

from ncutui.analysis.engine.nvrules.nvtx import INvtxState
from ncutui.readers import open_report
from ncutui.session import Session, Settings
from support import NCU, needs_ncu, needs_ncu_report, sample, unpacked

# Some that estimate a speedup in the sample, between them using tables, added metrics and parents.
ESTIMATING = {"ThreadDivergence", "FPInstructions", "SOLFPRoofline", "UncoalescedGlobalAccess"}


@pytest.fixture(scope="module")
def sections():
    folder = Path(NCU).resolve().parent / "sections"
    if not folder.is_dir():
        pytest.skip("this ncu has no sections folder beside it")
    return folder


@needs_ncu
@pytest.mark.skipif("sys.version_info < (3, 11)", reason="the scripts use StrEnum")
def test_the_whole_folder_runs_and_agrees_with_ncu(sections):
    with Session(Settings([str(sections)])) as session:
        session.open([sample("zoo")])
        snapshot = session.read()
        assert snapshot.warnings == []
        scripts = [rule for rule in snapshot.inspector.rules.rules if rule.origin == "script"]
        assert len(scripts) == sum("\ndef get_identifier" in file.read_text() for file in sections.glob("*.py"))
        compared = set()
        for row in snapshot.summary.rows:
            stored = {(finding.rule, finding.title): finding.speedup_pct for finding in row.launch().findings}
            for finding in snapshot.inspector.assessment(row).own:
                expected = stored.get((finding.rule, finding.title))
                if finding.origin == "script" and expected:
                    assert finding.speedup_pct == pytest.approx(expected), finding.title
                    compared.add(finding.rule)
    assert compared >= ESTIMATING


@needs_ncu_report
def test_nvtx_state_is_as_ncu_report_gives_it(tmp_path):
    import ncu_report

    def described(state):
        domains = {key: state.domain_by_id(key) for key in state.domains()}
        return {key: (str(each), each.push_pop_ranges(), each.start_end_ranges()) for key, each in domains.items()}

    path = tmp_path / "report.ncu-rep"
    path.write_bytes(unpacked("zoo"))
    context = ncu_report.load_report(str(path))
    expected = [described(action.nvtx_state()) for actions in context for action in actions]
    report = open_report(str(path))
    found = [described(INvtxState(report.nvtx_domains(launch))) for launch in report.launches()]
    report.close()
    assert sorted(map(str, found)) == sorted(map(str, expected))
    assert any(pushed for domains in expected for _, pushed, _ in domains.values())
