"""Scores the advice against measured steps: a kernel before and after one fix.

Usage: python tests/benchmarks/advice.py [--steps] [SET ...]

The ladders in ladders/ are always scored. With NCUTUI_CORPUS set, so are its ladders and pairs, and with NCUTUI_NCU
the samples that come with that ncu. To score your own GPU, record with ladders/record.sh.
"""

import csv
import os
import sys
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from ncutui.model.finding import NOWHERE
from ncutui.session import Session

ROOT = Path(__file__).parent.parent.parent
LADDERS = Path(__file__).parent / "ladders"
CORPUS = Path(os.environ.get("NCUTUI_CORPUS") or "/nonexistent")
NCU_SAMPLES = Path(os.environ.get("NCUTUI_NCU") or "/nonexistent").parent / "extras" / "samples"

MATTERS_PCT = 10
TOP = 3
KINDS_OF_PAIRS = {
    "coalescing": "every_other scatter row_sum busy_gather brighten",
    "bank-conflicts": "eight_way two_way rotate",
    "divergence": "odd_even ragged",
    "grid": "half_gpu few_blocks invert",
    "occupancy": "hoarder busy_hoarder",
    "fp64": "polynomial literal",
    "local-memory": "indexed",
}
KINDS_OF_RULES = {"uncoalesced-global": "coalescing", "small-grid": "grid"}


class Kernel(NamedTuple):
    row: object
    inspector: object

    @property
    def assessment(self):
        return self.inspector.assessment(self.row)


class Step(NamedTuple):
    name: str
    kernel: Kernel
    kinds: list
    measured: float
    lines: tuple = ()
    """Those of the slower kernel that the fix concerns. Empty for a change to the launch, or where none are given."""


class Score(NamedTuple):
    step: Step
    likely: float = 0
    low: float = 0
    high: float = 0
    is_on_top: bool = False
    is_at_its_line: bool = False
    ncu: float = 0

    @property
    def is_in_range(self):
        return self.low <= self.step.measured <= self.high


class Totals(NamedTuple):
    steps: int
    error: float
    ncu_error: float
    found: float
    """Of the steps that matter: the share with a finding of their kind among the top three, at one of their lines."""
    in_range: float
    width: float


def snapshot(*paths):
    session = Session()
    session.open(map(str, paths))
    return session.read()


@cache
def kernels(*paths):
    """The first launch of each kernel, by name."""
    opened = snapshot(*paths)
    found = {}
    for row in opened.summary.rows:
        found.setdefault(row.launch().function_name, Kernel(row, opened.inspector))
    return found


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def ladder(steps, *reports, with_lines=True):
    return [
        Step(
            step["before"],
            kernels(*reports)[step["before"]],
            step["kind"].split("|"),
            float(step["measured_gain_pct"]),
            tuple(map(int, filter(None, step["lines"].split(",")))) if with_lines else (),
        )
        for step in table(steps)
    ]


def own_ladder(name, suffix=""):
    reports = [LADDERS / "reports" / f"{name}{program}{suffix}.ncu-repz" for program in ("", "-triton")]
    return ladder(LADDERS / f"{name}.tsv", *reports, with_lines=not suffix)


def pair(name, kind, before, after):
    return Step(name, before, [kind], 100 * (1 - after.row.duration_ns / before.row.duration_ns))


def own_pairs():
    found = dict(kernels(ROOT / "tests/data/pairs.ncu-repz"))
    # The compiler put the array in local memory in the kernel that was meant to be the mended one.
    found["indexed_before"], found["indexed_after"] = found["indexed_after"], found["indexed_before"]
    for side in ("before", "after"):
        found |= {f"{name}_{side}": each for name, each in kernels(ROOT / f"sample_reports/{side}.ncu-repz").items()}
    return [
        pair(name, kind, found[f"{name}_before"], found[f"{name}_after"])
        for kind, names in KINDS_OF_PAIRS.items()
        for name in names.split()
    ]


def corpus_pairs():
    found = kernels(CORPUS / "h200/fixes.ncu-rep")
    kinds = {
        row["pair"]: KINDS_OF_RULES.get(row["problem"], row["problem"]) for row in table(CORPUS / "h200/fixes.tsv")
    }
    return [pair(name, kind, found[f"{name}_before"], found[f"{name}_after"]) for name, kind in kinds.items()]


def ncu_sample(name):
    (kernel,) = kernels(*NCU_SAMPLES.glob(f"*/{name}.ncu-rep")).values()
    return kernel


def ncu_pairs():
    pairs = [
        ("sobelDouble", "sobelFloat", "fp64"),
        ("transposeCoalesced", "transposeNoBankConflicts", "bank-conflicts"),
        ("addConstDouble3", "addConstDouble", "coalescing"),
    ]
    return [pair(before, kind, ncu_sample(before), ncu_sample(after)) for before, after, kind in pairs]


def available_sets():
    sets = {name: partial(own_ladder, name) for name in ("signals", "learning", "simulation")}
    sets |= {f"{name}-basic": partial(own_ladder, name, "-basic") for name in sets}
    sets["textbook"] = partial(ladder, LADDERS / "textbook.tsv", LADDERS / "reports/textbook.ncu-repz")
    sets["pairs"] = own_pairs
    if (CORPUS / "ladders/ladders.ncu-rep").exists():
        sets["corpus-ladders"] = partial(ladder, CORPUS / "ladders/ladders.tsv", CORPUS / "ladders/ladders.ncu-rep")
    if (CORPUS / "h200/fixes.tsv").exists():
        sets["corpus-pairs"] = corpus_pairs
    if NCU_SAMPLES.exists():
        sets["ncu-samples"] = ncu_pairs
    return sets


def score(step):
    """A missing finding counts as a gain of 0."""
    assessment = step.kernel.assessment
    ranked = assessment.ranked_findings()
    ncu = max([finding.speedup_pct or 0 for finding in assessment.launch.findings], default=0)
    ours = [finding for finding in ranked if finding.origin == "ncutui" and finding.kind.value in step.kinds]
    if not ours:
        return Score(step, ncu=ncu)
    best = ours[0]
    is_at_its_line = True
    if step.lines and step.measured >= MATTERS_PCT:
        locations = step.kernel.inspector.locations(step.kernel.row, assessment)
        is_at_its_line = locations.get(best, NOWHERE).line in step.lines
    return Score(step, best.likely_gain_pct, *best.likely_range_pct, best in ranked[:TOP], is_at_its_line, ncu)


def totals(scores):
    that_matter = [each for each in scores if each.step.measured >= MATTERS_PCT]
    return Totals(
        len(scores),
        mean(abs(each.likely - each.step.measured) for each in scores),
        mean(abs(each.ncu - each.step.measured) for each in scores),
        mean(each.is_on_top and each.is_at_its_line for each in that_matter),
        mean(each.is_in_range for each in that_matter),
        mean(each.high - each.low for each in that_matter),
    )


def show_step(each):
    step = each.step
    misses = [word for word, hit in (("rank", each.is_on_top), ("line", each.is_at_its_line)) if not hit]
    figures = f"{step.measured:5.0f} {each.likely:5.0f}  {each.low:3.0f} to {each.high:3.0f}"
    print(f"  {step.name:<26}{step.kinds[0]:<15}{figures}  {' '.join(misses) if step.measured >= MATTERS_PCT else ''}")


def main(*arguments):
    sets = available_sets()
    print(f"{'set':<18}steps  error  ncu's top  found  in range  width")
    for name in [word for word in arguments if word != "--steps"] or sets:
        scores = [score(step) for step in sets[name]()]
        steps, error, ncu_error, found, in_range, width = totals(scores)
        print(f"{name:<18}{steps:5}{error:7.1f}{ncu_error:11.1f}{found:7.0%}{in_range:10.0%}{width:7.0f}")
        if "--steps" in arguments:
            for each in scores:
                show_step(each)


if __name__ == "__main__":
    main(*sys.argv[1:])
