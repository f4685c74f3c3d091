"""Each launch's place on the roofline against DRAM, as rows. Their keys are public."""

from collections.abc import Iterator

from ...analysis.summary.roofline import kernels_roofline
from ...analysis.summary.summary import Summary
from ...model import Launch
from ..documents import Record
from ..records import identity

_FIGURES = ("flop_per_byte", "flop_per_s", "bytes_per_s", "peak_flop_per_s", "peak_bytes_per_s", "of_roof_pct")
ROOFLINE_KEYS = ("report", "launch", "kernel", "arithmetic", *_FIGURES, "limit")


def roofline_records(summary: Summary) -> Iterator[Record]:
    """Yield a record for each launch. One without the metrics for a roofline has no figures."""
    for row in summary.rows:
        yield dict.fromkeys(ROOFLINE_KEYS) | identity(summary, row) | _place(row.launch())


def _place(launch: Launch) -> dict[str, object]:
    roofline = kernels_roofline([("", launch)])
    for mover in roofline.data_movers:
        return {"flop_per_byte": 0, "flop_per_s": 0, "bytes_per_s": mover.traffic, "of_roof_pct": mover.of_roof_pct}
    for _, roof, point in roofline.placed:
        ceiling = roofline.ceilings[roof]
        return {
            "arithmetic": roof.arithmetic,
            "flop_per_byte": point.achieved.intensity,
            "flop_per_s": point.achieved.work,
            "bytes_per_s": point.achieved.traffic,
            "peak_flop_per_s": ceiling.work,
            "peak_bytes_per_s": ceiling.traffic,
            "of_roof_pct": point.of_roof_pct,
            "limit": point.limit,
        }
    return {}
