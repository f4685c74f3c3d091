"""Compares estimates from traces with the unprofiled times that idling.py records: idling_fixes.py FOLDER."""

import json
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd

import ncutui
from ncutui.analysis.summary.step import step_of
from ncutui.readers import open_report

FOLDER = Path(sys.argv[1])


def measure(path, rule):
    """Return a step's time as traced, unprofiled and on the GPU, and the rule's findings and saving."""
    with closing(open_report(str(path))) as report, ncutui.open(path) as profile:
        step = step_of(report)
        findings = profile.findings().query("rule == @rule", local_dict={"rule": rule})
        return {
            "traced_ns": step.duration_ns,
            "estimated_ns": step.unprofiled().duration_ns,
            "gpu_ns": step.time.computing / report.steps,
            "promised_ns": findings.saved_ns.sum() / report.steps,
        }


def score(case, recording):
    """Return shares in percent: of the unprofiled step, or for a rule that shortens launches, of its GPU time."""
    before = measure(FOLDER / f"{case['name']}-{recording}.json.gz", case["rule"])
    if case["rule"] in ("launch-bound", "synchronisation"):
        saved = 1 - case["after_ns"] / case["before_ns"]
        predicted = before["promised_ns"] / before["estimated_ns"]
    else:
        saved = 1 - measure(FOLDER / f"{case['name']}-after.json.gz", "")["gpu_ns"] / before["gpu_ns"]
        predicted = before["promised_ns"] / before["gpu_ns"]
    return {
        "rule": case["rule"],
        "name": case["name"],
        "recording": recording,
        "trace_error": 100 * (before["traced_ns"] / case["before_ns"] - 1),
        "estimate_error": 100 * (before["estimated_ns"] / case["before_ns"] - 1),
        "saved": 100 * saved,
        "predicted": 100 * predicted,
        "error": 100 * (predicted - saved),
    }


if __name__ == "__main__":
    cases = json.loads((FOLDER / "times.json").read_text())
    scores = pd.DataFrame(score(case, recording) for case in cases for recording in ("bare", "shapes", "stacks"))
    print(scores.round(1).to_string(index=False))
    print(scores[["trace_error", "estimate_error"]].abs().describe(percentiles=[0.5, 0.9]).round(1))
    print(
        scores.groupby("rule").error.agg(mean_size=lambda errors: errors.abs().mean(), low="min", high="max").round(1)
    )
