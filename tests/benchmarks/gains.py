"""Prints, for pairs of kernels before and after a fix, the measured gain beside ncu's estimates and ours.

Usage: python tests/benchmarks/gains.py [more.ncu-rep]

With NCUTUI_CORPUS set, the corpus's pairs come first. To record more_pairs.cu on your own GPU:
    nvcc -arch=native -O3 more_pairs.cu -o more && ncu --set full --clock-control none -o more ./more
"""

import csv
import os
import sys
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from ncutui.session import Session

ROOT = Path(__file__).parent.parent.parent
PAIRS = {
    "uncoalesced-global": "every_other scatter row_sum busy_gather brighten stencil chunks",
    "bank-conflicts": "eight_way two_way rotate rows",
    "divergence": "odd_even ragged reduce rare",
    "small-grid": "half_gpu few_blocks invert tail one_each",
    "occupancy": "hoarder busy_hoarder one_warp roomy",
    "fp64": "polynomial literal decay promoted",
    "local-memory": "indexed window",
}
PROBLEMS = {pair: problem for problem, pairs in PAIRS.items() for pair in pairs.split()}
# The compiler put the array of indexed_after in local memory, and kept that of indexed_before in registers.
REVERSED = {"indexed"}


class Result(NamedTuple):
    pair: str
    problem: str
    measured: float
    ncu_top: float
    ncu_matching: float
    ours: float | None
    reason: str


def launches(path):
    """The first launch of each kernel, assessed."""
    session = Session()
    session.open([str(path)])
    snapshot = session.read()
    found = {}
    for assessment in map(snapshot.inspector.assessment, snapshot.summary.rows):
        found.setdefault(assessment.launch.function_name, assessment)
    session.close()
    return found


def compare(pair, problem, before, after):
    if pair in REVERSED:
        before, after = after, before
    entries = [entry for entry in before.problems() if entry.lead.rule == problem]
    best = max((entry.lead for entry in entries), key=lambda finding: finding.likely_gain_pct, default=None)
    return Result(
        pair,
        problem,
        100 * (1 - after.launch.duration_ns / before.launch.duration_ns),
        max(finding.speedup_pct or 0 for finding in before.launch.findings),
        max((finding.global_estimate or 0 for entry in entries for finding in entry.stored), default=0),
        best and best.likely_gain_pct,
        best.likely_reason if best else "the rule did not fire",
    )


def suffixed_pairs(path, problems):
    found = launches(path)
    pairs = [name.removesuffix("_before") for name in found if name.endswith("_before")]
    return [compare(pair, problems[pair], found[f"{pair}_before"], found[f"{pair}_after"]) for pair in pairs]


def corpus_results(corpus):
    with (corpus / "h200/fixes.tsv").open() as table:
        rows = {row["pair"]: row for row in csv.DictReader(table, delimiter="\t")}
    results = suffixed_pairs(corpus / "h200/fixes.ncu-rep", {pair: row["problem"] for pair, row in rows.items()})
    return [
        result._replace(
            ncu_top=float(rows[result.pair]["ncu_top_estimate_pct"]),
            ncu_matching=float(rows[result.pair]["ncu_rule_estimate_pct"]),
        )
        for result in results
    ]


def own_results():
    before, after = (launches(ROOT / f"sample_reports/{name}.ncu-repz") for name in ("before", "after"))
    image = [compare(name, PROBLEMS[name], before[name], after[name]) for name in before]
    return suffixed_pairs(ROOT / "tests/data/pairs.ncu-repz", PROBLEMS) + image


def mean_error(results, column="ours"):
    return mean(abs((getattr(result, column) or 0) - result.measured) for result in results)


def show(title, results):
    print(f"{title:<36}measured  ncu top  ncu rule   ours")
    for pair, problem, measured, top, matching, ours, reason in results:
        print(f"{pair:<16}{problem:<20}{measured:8.1f}{top:9.1f}{matching:10.1f}{ours or 0:7.1f}  {reason}")
    top, matching, ours = (mean_error(results, column) for column in ("ncu_top", "ncu_matching", "ours"))
    print(f"{'mean error, in points':<44}{top:9.1f}{matching:10.1f}{ours:7.1f}\n")


if __name__ == "__main__":
    if corpus := os.environ.get("NCUTUI_CORPUS"):
        show("fixes.tsv", corpus_results(Path(corpus)))
    show("pairs.cu and image.cu", own_results())
    for report in sys.argv[1:]:
        show("more_pairs.cu", suffixed_pairs(report, PROBLEMS))
