"""Goes from a launch's row to all that can be said of it: its findings, and its code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..analysis.engine.assessment import Assessment
from ..analysis.engine.rulebook import RuleBook
from ..analysis.summary.rows import LaunchRow
from ..code.disassembler import Disassembler
from ..model import Launch, Report

if TYPE_CHECKING:
    from ..code.listing import Listing


@dataclass(frozen=True, eq=False)
class Inspector:
    """Its methods wait for the user's rules and for the disassembler. A screen asks `Inspections` instead."""

    rules: RuleBook
    disassembler: Disassembler
    source_dirs: Sequence[str] = ()

    def assess(self, report: Report, launch: Launch) -> Assessment:
        return self.rules.assess(report, launch, self.disassembler)

    def assessment(self, row: LaunchRow) -> Assessment:
        """Return a launch's findings, for which it is decoded again."""
        return self.assess(row.report, row.launch())

    def listing(self, row: LaunchRow, assessment: Assessment | None = None) -> "Listing":
        """Return a launch's code with its markers. It takes about a second, unless the function was seen lately."""
        from ..code.listing import Listing  # It needs numpy, which an overview does not.

        assessment = assessment or self.assessment(row)
        launch = assessment.launch
        code = row.report.code(launch)
        disassembly = self.disassembler.disassemble(launch, code)
        excesses = [finding.excess for finding in assessment.own if finding.excess]
        return Listing(launch, disassembly, code.sources, assessment.markers, excesses, self.source_dirs)
