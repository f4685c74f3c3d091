"""Compares what `fusion` predicts from an eager trace with what torch.compile saved: fusion.py EAGER COMPILED."""

import sys

import ncutui


def measure(path):
    """Return a trace's GPU time, and what fusing would save of it."""
    with ncutui.open(path) as profile:
        findings = profile.findings()
        return profile.launches().duration_ns.sum(), findings[findings.rule == "fusion"].saved_ns.sum()


def score(eager, compiled):
    """Return the saving as measured and as predicted, in percent. What was left uncompiled is not counted."""
    eager_ns, promised_ns = measure(eager)
    compiled_ns, still_promised_ns = measure(compiled)
    return 100 * (1 - compiled_ns / eager_ns), 100 * (promised_ns - still_promised_ns) / eager_ns


if __name__ == "__main__":
    print("saved {:.1f}%, predicted {:.1f}%".format(*score(*sys.argv[1:])))
