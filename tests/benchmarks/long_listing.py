"""Opens the explorer on one launch of 50,000 instructions, made by repeating a real kernel's with their counters."""

import sys
from dataclasses import replace

from ncutui.model import Code, Instances, MetricTable, Report
from ncutui.screens.start import explore
from ncutui.session import Session

INSTRUCTIONS = 50_000

real_session = Session()
real_session.open([sys.argv[1]])
snapshot = real_session.read()
row = snapshot.summary.rows[1]
listing = snapshot.inspector.listing(row)
launch, real = listing.launch, listing.instructions
shifts = [copy * len(real) * 16 for copy in range(INSTRUCTIONS // len(real) + 1)]
instances = {"launch__function_pcs": launch.metrics.instances("launch__function_pcs")}
for name in listing.counters.names:
    keys, values = launch.metrics.instances(name)
    instances[name] = Instances(tuple(key + shift for shift in shifts for key in keys), values * len(shifts))
code = Code(
    row.report.code(launch).sources,
    tuple(each._replace(address=each.address + shift) for shift in shifts for each in real),
)
long = replace(launch, id=0, metrics=MetricTable(launch.metrics.values(), instances))
session = Session()
session.set_reports([Report("long", [long], code={0: code})])
explore(session)
