"""Goes from a launch's row to all that can be said of it: its findings, and its code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..analysis.engine.assessment import Assessment, Problem
from ..analysis.engine.rulebook import RuleBook
from ..analysis.kernel.what_if import Calculator
from ..analysis.summary.rows import LaunchRow
from ..code.disassembler import Disassembler
from ..metrics.catalogue.code import EXECUTED, SAMPLES
from ..model import Finding, Launch, Report
from ..model.finding import Location

if TYPE_CHECKING:
    from ..code.listing import Listing


@dataclass(frozen=True, eq=False)
class Inspector:
    """The rules and the disassembler. Its methods wait for them, so a screen asks `Inspections` instead."""

    rules: RuleBook
    disassembler: Disassembler
    source_dirs: Sequence[str] = ()

    def without_user_rules(self) -> "Inspector":
        return replace(self, rules=RuleBook())

    def assess(self, report: Report, launch: Launch) -> Assessment:
        """Return as much of a launch's assessment as its row needs."""
        return self.rules.assess(report, launch, self.disassembler, with_remarks=False)

    def assessment(self, row: LaunchRow) -> Assessment:
        """Return a launch's findings, for which it is decoded again."""
        assessment = self.rules.assess(row.measured_in, row.launch(), self.disassembler)
        if row.counters:
            assessment = assessment._replace(traced_ns=row.duration_ns)
        return assessment.with_advice([advice.finding for advice in row.advice])

    def calculator(self, row: LaunchRow) -> Calculator:
        """Return a launch's occupancy calculator. Raises InputError if the report cannot feed one."""
        launch = row.launch()
        return Calculator(launch, is_debug_build=row.measured_in.build(launch).is_debug)

    def locations(self, row: LaunchRow, assessment: Assessment) -> dict[Finding, Location]:
        """Return where each finding is, for those that are about particular code. It may need the listing."""
        located = [problem for problem in map(Problem, assessment.findings) if problem.is_located]
        has_marks = any(problem.lead.markers for problem in located)
        if not located or not (has_marks or assessment.launch.get(EXECUTED) or assessment.launch.get(SAMPLES)):
            return {}
        from ..analysis.engine.blame import blamed_location  # It needs numpy, as the listing does.

        listing = self.listing(row, assessment)
        return {problem.lead: blamed_location(listing, problem) for problem in located}

    def listing(self, row: LaunchRow, assessment: Assessment | None = None) -> "Listing":
        """Return a launch's code with its markers. It takes about a second, unless the function was seen lately."""
        from ..code.listing import Listing  # It needs numpy, which an overview does not.

        assessment = assessment or self.assessment(row)
        launch = assessment.launch
        report = row.measured_in
        code = report.code(launch)
        disassembly = self.disassembler.disassemble(launch, code)
        excesses = [finding.excess for finding in assessment.own if finding.excess]
        report_folder = report.path.parent if report.path else None
        return Listing(
            launch,
            disassembly,
            code.sources,
            assessment.markers,
            excesses,
            self.source_dirs,
            report_folder,
            report.remote,
        )
