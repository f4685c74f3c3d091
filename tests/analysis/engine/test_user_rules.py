import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from ncutui.code.disassembler import Disassembly
from ncutui.errors import InputError
from ncutui.model import Instruction, Marker, Report, Severity
from ncutui.readers import open_report
from ncutui.session import Session, Settings
from support import ROOT, sample

OURS = "from ncutui.analysis.rule import rule\n"
SCRIPT = """
import NvRules
from RequestedMetrics import Importance, MetricRequest, RequestedMetricsParser
def get_identifier(): return "{name}"
def get_parent_rules_identifiers(): return {parents}
def apply(handle):
    context = NvRules.get_context(handle)
    action, frontend = context.range_by_idx(0).action_by_idx(0), context.frontend()
    {body}
"""


@cache
def strided():
    return open_report(sample("no-rules")).launch(0)


def script(*body, name="Mine", parents=()):
    return SCRIPT.format(name=name, parents=list(parents), body="\n    ".join(body))


@pytest.fixture
def assess(tmp_path):
    def with_files(**files):
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text)
        listing = Disassembly((Instruction(16, "EXIT", "ret;", "a.cu", 7),))
        rules = Session(Settings([str(tmp_path)])).snapshot.inspector.rules
        return rules.assess(Report("report"), strided(), SimpleNamespace(disassemble=lambda *_: listing))

    return with_files


def theirs(assessment):
    return [finding for finding in assessment.own if finding.origin == "script"]


def test_the_manual_s_example_works(assess):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "rules.md").read_text("utf-8"), re.DOTALL)[1]
    (finding,) = theirs(assess(example=example))
    assert finding.rule == "cold-l2"
    assert finding.likely_gain_pct > 0


def test_a_script_s_messages_estimates_tables_and_markers(assess):
    assessment = assess(
        mine=script(
            "sectors = action['memory_l2_theoretical_sectors_global']",
            "total = sum(sectors.as_uint64(i) for i in range(sectors.num_instances()))",
            "first = sectors.correlation_ids().as_uint64(0)",
            "said = frontend.message(NvRules.MsgType.WARNING, f'{action.name()} {total} @sass:16:here@', 'Sum')",
            "frontend.speedup(said, NvRules.IFrontend.SpeedupType_GLOBAL, 12.5)",
            "frontend.focus_metric(said, sectors.name(), total, NvRules.IFrontend.Severity_SEVERITY_LOW, 'Less')",
            "frontend.generate_table(said, ['a', 'b'], [[2, 'x'], [1, '@sass:16:y@']], {'sort_by': {'column': 'a'}})",
            "frontend.source_marker('op', first, NvRules.IFrontend.MarkerKind_SASS)",
            "at = action.source_info(16)",
            "frontend.source_marker('line', at.line(), NvRules.MarkerKind.SOURCE, at.file_name(), NvRules.MsgType.OK)",
        )
    )
    (finding,) = theirs(assessment)
    assert finding.message == f"copy_strided {2**24 + 2**21} @sass:16:here@"
    assert (finding.title, finding.severity, finding.speedup_pct) == ("Sum", Severity.WARNING, 12.5)
    assert (finding.speedup_scope, finding.focus_metrics[0].severity) == ("global", "low")
    assert finding.tables[0].rows == ((1, "@sass:16:y@"), (2, "x"))
    assert strided().offset(assessment.markers[0].address) < 1024
    assert assessment.markers[1] == Marker("line", Severity.OK, file="a.cu", line=7)


def test_parents_run_first_whatever_their_files_are_called(assess):
    child = script("frontend.message(str(frontend.receive_dict_from_parent('Z')))", name="A", parents=["Z", "Absent"])
    parent = script("frontend.send_dict_to_children({'x': 1.0})", name="Z")
    assert [finding.message for finding in theirs(assess(a=child, z=parent))] == ["{'x': 1.0}"]


@pytest.mark.parametrize(
    "text",
    [
        OURS + "@rule('Mine', requires=['no__such.sum'])\ndef mine(subject): yield 1 / 0",
        script("action.metric_by_name('no__such.sum').as_double()"),
        script("action['no__such.sum']"),
        script("RequestedMetricsParser(handle, action).parse([MetricRequest('no__such.sum')])"),
        script(
            "request = MetricRequest('no__such.sum', 'a', Importance.OPTIONAL, None)",
            "RequestedMetricsParser(handle, action).parse([request])['a'].value()",
        ),
        script("1 / 0") + "def evaluate(handle): NvRules.require_metrics(handle, ['no__such.sum'])",
    ],
)
def test_a_rule_that_lacks_a_metric_is_skipped(assess, text):
    assessment = assess(mine=text)
    assert (theirs(assessment), assessment.skipped) == ([], (("Mine", "--metrics no__such.sum"),))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 / 0", "mine.py:10: ZeroDivisionError"),
        ("raise SystemExit(3)", "mine.py:10: SystemExit"),
        ("action.timed_warp_samples()", "does not support NvRules.IAction.timed_warp_samples"),
        ("NvRules.nonsense()", "does not support NvRules.nonsense"),
    ],
)
def test_a_rule_that_raises_costs_only_its_own_findings(assess, line, cause):
    assessment = assess(mine=script("frontend.message('lost')", line))
    (finding,) = theirs(assessment)
    assert finding.severity == Severity.ERROR
    assert cause in finding.message
    assert "uncoalesced-global" in {finding.rule for finding in assessment.own}


def test_what_a_rule_prints_or_says_cannot_disturb_the_output(assess, capsys):
    assessment = assess(mine="print('loading')" + script("print('running')", r"frontend.message('\x1b[2J')"))
    assert theirs(assessment)[0].message == r"\x1b[2J"
    assert capsys.readouterr() == ("", "loading\nrunning\n")


def test_a_new_rule_book_reads_rules_and_their_helpers_again(assess):
    mine = "import words" + script("frontend.message(words.WORD)")
    said = [theirs(assess(mine=mine, words=f"WORD = '{word}'"))[0].message for word in ("one", "two")]
    assert said == ["one", "two"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a": "\ndef ("}, "a.py:2: SyntaxError"),
        ({"a": "\n\nimport nowhere"}, "a.py:3: ModuleNotFoundError"),
        ({"a": "x = 1"}, "holds no rule"),
        ({"a": "def get_identifier(): return 'A'"}, "a.py: TypeError: .* no apply"),
        ({"a": script("pass"), "b": script("pass")}, "two rules are called Mine"),
        ({"a": script("pass", parents=["Mine"])}, "each other's parents"),
    ],
)
def test_rules_that_cannot_be_loaded(assess, files, cause):
    with pytest.raises(InputError, match=cause):
        assess(**files)


def test_a_file_that_cannot_be_loaded_does_not_sink_its_folder(assess):
    said, failure = theirs(assess(broken="\nimport nowhere", mine=script("frontend.message('kept')")))
    assert (said.message, failure.title) == ("kept", "Rule broken.py failed")
    assert "broken.py:2: ModuleNotFoundError" in failure.message


def test_a_missing_optional_metric_is_zero_with_one_warning(assess):
    requests = "[MetricRequest(name, None, Importance.OPTIONAL) for name in 'ab']"
    body = f"found = RequestedMetricsParser(handle, action).parse({requests})", "frontend.message(found['b'].value())"
    warning, said = theirs(assess(mine=script(*body)))
    assert (warning.title, said.message) == ("Missing metric", "0.0")


def test_a_script_adds_metrics_for_those_after_it(assess):
    parent = script(
        "added, kind = action.add_metric('mine'), NvRules.IMetric",
        "assert added.set_double(kind.ValueKind_DOUBLE, 2.5) and not added.set_double(kind.ValueKind_STRING, 1)",
        "added.set_uint64(1, kind.ValueKind_UINT64, 7)",
        "added.mutable_correlation_ids().set_uint64(1, kind.ValueKind_ANY, 32)",
        name="Parent",
    )
    read = "[m.value(), m.num_instances(), m.as_uint64(1), m.correlation_ids().as_uint64(1), 'mine' in list(action)]"
    child = script("m = action['mine']", f"frontend.message({read})", parents=["Parent"])
    assert [finding.message for finding in theirs(assess(a=child, b=parent))] == ["[2.5, 2, 7, 32, True]"]


def test_a_path_that_does_not_exist(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        Session(Settings([str(Path(tmp_path, "gone.py"))]))


def test_a_script_s_chart_costs_none_of_its_messages(assess):
    said, note = theirs(assess(mine=script("frontend.message('kept')", "frontend.load_chart_from_file('a.chart')")))
    assert said.message == "kept" and "a.chart, is not drawn" in note.message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("severity='warning'", "Severity.INFO, OK"),
        ("gain=20", "gain takes subject.gain"),
        ("gain=subject.gain(Relief({'dram': 0.5}))", "no unit dram; the units are DRAM"),
    ],
)
def test_mistakes_in_a_finding_are_explained(assess, arguments, cause):
    header = "from ncutui.analysis.rule import Relief, rule"
    (finding,) = theirs(
        assess(mine=f"{header}\nr = rule('r')(lambda subject: [subject.finding('a', 'b', {arguments})])")
    )
    assert cause in finding.message


@pytest.mark.parametrize(
    ("finding", "cause"),
    [
        ('subject.finding("t", "m", gain=Gain(250, "why"))', "cannot be 250"),
        ('subject.finding("t", "m", speedup_pct=500)', "cannot be 500"),
        ("subject.finding(None, None)", "must be strings"),
        ('"text"', "must yield subject.finding"),
    ],
)
def test_a_wrong_finding_is_traced_to_its_yield(assess, finding, cause):
    text = f'from ncutui.analysis.rule import Gain, rule\n@rule("mine")\ndef mine(subject):\n    yield {finding}\n'
    assessment = assess(mine=text)
    (failure,) = assessment.failures
    assert "mine.py:4: " in failure.message
    assert cause in failure.message
    assert assessment.potential().severity < Severity.ERROR


def test_a_rule_that_fails_has_not_looked_for_its_kind(assess):
    text = 'from ncutui.analysis.rule import Kind, rule\n@rule("mine", kind=Kind.STALL)\ndef mine(subject):\n    {}\n'
    assert "stall" in {kind.value for kind in assess(mine=text.format("pass")).checked_kinds}
    assert "stall" not in {kind.value for kind in assess(mine=text.format("1 / 0")).checked_kinds}
