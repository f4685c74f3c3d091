"""Compares each rule's saving with what its fix saved, in the traces that calls.py records: call_fixes.py FOLDER."""

import sys
from pathlib import Path

import ncutui

FIXES = [
    ("precision", "precision-before", "precision-after"),
    ("alignment", "alignment-before", "alignment-after"),
    ("optimizer", "optimizer-before", "optimizer-after"),
    ("copies", "copies-before", "copies-after"),
    ("fusion", "convolutions-eager", "convolutions-compiled"),
    ("fusion", "stock-eager", "stock-compiled"),
    ("tensor-loop", "loop-eager", "loop-compiled"),
]


def measure(name, rule):
    """Return a trace's GPU time, and what the rule would save of it."""
    with ncutui.open(Path(sys.argv[1], f"{name}.json.gz")) as profile:
        findings = profile.findings()
        return profile.launches().duration_ns.sum(), findings[findings.rule == rule].saved_ns.sum()


if __name__ == "__main__":
    for rule, before, after in FIXES:
        before_ns, promised_ns = measure(before, rule)
        after_ns, _ = measure(after, rule)
        print(f"{before}: saved {1 - after_ns / before_ns:.1%}, {rule} predicted {promised_ns / before_ns:.1%}")
