"""How far a change could be from the truth, judged by how much repeated runs differ."""

import math
import statistics
from collections.abc import Collection

_SAME_WORK_FACTOR = 1.5
"""Runs whose times lie further apart than this did different work, as in a sweep of sizes. That is not noise."""

# Student's t for 95% on both sides, by degrees of freedom. Between two entries, the wider one is taken.
_T_95 = {
    1: 12.706,
    2: 4.303,
    3: 3.182,
    4: 2.776,
    5: 2.571,
    6: 2.447,
    7: 2.365,
    8: 2.306,
    10: 2.228,
    12: 2.179,
    15: 2.131,
    20: 2.086,
    30: 2.042,
    60: 2.000,
}
_ROUNDING = 1e-9


def margin_pct(before: Collection[float], after: Collection[float]) -> float | None:
    """Return half the width of the 95% interval for the change of the mean, or None unless both sides are repeats.

    It is Welch's interval, on relative errors, since the change is a ratio.
    """
    if not _are_repeats(before) or not _are_repeats(after):
        return None
    old_variance = _relative_variance_of_mean(before)
    new_variance = _relative_variance_of_mean(after)
    variance = old_variance + new_variance
    if not variance:
        return 0.0
    freedom = variance**2 / (old_variance**2 / (len(before) - 1) + new_variance**2 / (len(after) - 1))
    ratio = statistics.fmean(after) / statistics.fmean(before)
    return 100 * ratio * _student_t(freedom) * math.sqrt(variance)


def _are_repeats(times: Collection[float]) -> bool:
    return len(times) > 1 and max(times) <= _SAME_WORK_FACTOR * min(times)


def _relative_variance_of_mean(times: Collection[float]) -> float:
    return statistics.variance(times) / len(times) / statistics.fmean(times) ** 2


def _student_t(freedom: float) -> float:
    return min(t for listed, t in _T_95.items() if listed <= freedom + _ROUNDING)
