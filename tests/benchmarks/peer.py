"""The peer: lists each launch's name, duration and best estimate with NVIDIA's ncu-report."""

import sys

import ncu_report

for launches in ncu_report.load_report(sys.argv[1]):
    for launch in launches:
        estimates = [result.get("speedup_estimation", {}) for result in launch.rule_results_as_dicts()]
        best = max(
            (each["speedup"] for each in estimates if each.get("type") == ncu_report.SpeedupType_GLOBAL), default=None
        )
        print(launch.name(), launch["gpu__time_duration.sum"].value(), best)
