"""A comparison as a comment on a pull request: the verdict, the kernels that caused it and why, and the rest folded."""

from collections.abc import Iterable, Sequence

from ...analysis.compare.comparison import Diff
from ...analysis.compare.gate import Failure, Gate
from ...analysis.compare.pairs import Pair
from ...session import Inspector
from ..change import BETTER, WORSE
from ..documents import folded_markdown, markdown
from ..numbers import counted, duration
from ..page import Heading, Page, Prose
from . import comparison
from .comparison import EXPLAINED_KERNELS

_MOST_REASONS = 5
_MOST_FOLDED = 40
"""GitHub refuses a comment of more than 65,536 characters, and a kernel may take eight rows."""


def pull_request_comment(
    diff: Diff, inspector: Inspector, gate: Gate, failures: Sequence[Failure], top: int | None = None
) -> str:
    """Return the Markdown. `top` is how many kernels the folded tables hold."""
    errors = [*diff.before.errors, *diff.after.errors]
    reasons = [Prose(f"{WORSE} {reason}") for reason in (*errors, *(failure.reason for failure in failures))]
    page: Page = [Heading(_verdict(diff, gate, failures, errors), 1), *reasons[:_MOST_REASONS]]
    if len(reasons) > _MOST_REASONS:
        page.append(Prose(f"{WORSE} and {len(reasons) - _MOST_REASONS:,} more, folded below"))
    page += _context(diff, gate)

    causes = _causes(diff, gate, failures)[:top]
    page += comparison.kernel_tables(causes)
    for pair in causes:
        if pair.status == "paired" and pair.is_beyond_noise:
            page += comparison.explanation(pair, inspector.assessment)

    parts = [markdown(page)]
    if other_reasons := reasons[_MOST_REASONS:][:_MOST_FOLDED]:
        parts.append(folded_markdown("More reasons", other_reasons))
    if len(diff.pairs) > len(causes):
        tables = comparison.kernel_tables(diff.pairs, top or _MOST_FOLDED)
        parts.append(folded_markdown(f"Every kernel ({len(diff.pairs):,})", tables))
    if comparison.is_of_one_kernel(diff):
        parts.append(folded_markdown("Metrics and source lines", comparison.kernel_in_full(diff, inspector)))
    return "\n".join(parts)


def _verdict(diff: Diff, gate: Gate, failures: Sequence[Failure], errors: Sequence[str]) -> str:
    if not gate.is_set:
        return comparison.tally(diff).removesuffix(".")
    if failures:
        return f"{WORSE} Performance gate failed"
    if errors:
        return f"{WORSE} Performance gate undecided: {counted(len(errors), 'file')} cannot be read"
    return f"{BETTER} Performance gate passed"


def _context(diff: Diff, gate: Gate) -> Page:
    """Return what was compared, with which result and against which limits."""
    page: Page = [Prose(comparison.diff_title(diff))]
    if gate.is_set:
        page += [Prose(comparison.outcome_text(diff)), Prose(_limits(gate))]
    else:
        page += map(Prose, comparison.total_lines(diff))
    return page + comparison.warnings_page(diff)


def _limits(gate: Gate) -> str:
    """Return `Limits: 5% for a kernel, from 1.00 µs; 2% for the total.`"""
    limits = []
    if gate.kernel_pct is not None:
        least = f", from {duration(gate.ignore_below_ns)}" if gate.ignore_below_ns else ""
        limits.append(f"{gate.kernel_pct:g}% for a kernel{least}")
    if gate.total_pct is not None:
        limits.append(f"{gate.total_pct:g}% for the total")
    limits += [f"no launch with {budget.text}" for budget in gate.budgets]
    return f"Limits: {'; '.join(limits)}."


def _causes(diff: Diff, gate: Gate, failures: Sequence[Failure]) -> list[Pair]:
    """Return the few kernels that failed the gate or, where there is none, that moved most."""
    pairs: Iterable[Pair]
    if gate.is_set:
        pairs = {id(pair): pair for failure in failures for pair in failure.causes}.values()
    else:
        pairs = (pair for pair in diff.pairs if pair.is_beyond_noise or pair.status == "new")
    return list(pairs)[:EXPLAINED_KERNELS]
