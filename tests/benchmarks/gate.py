"""Measures how often the gate fails an unchanged program, and how often it catches a slower kernel.

Usage: python tests/benchmarks/gate.py [ARCHIVE]

The archive holds repeated real runs. To measure on your own GPU, make one with repeats/record.sh.
"""

import json
import random
import shutil
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from ncutui.cli import main

ARCHIVE = Path(__file__).parent / "repeats" / "runs.tar.xz"
RECIPE = "--fail-above 5 --ignore-below 1us --fail-total-above 5"
UNCHANGED = "unchanged"
DRAWS = 100
"""How many comparisons are drawn for each program, and for each kernel that was slowed."""


class Tally(NamedTuple):
    false_alarms: int
    unchanged: int
    caught: int
    slowed: int


def unpack(archive, folder):
    """Return the runs' files by program, and then by the kernel that was slowed."""
    runs = defaultdict(lambda: defaultdict(list))
    with tarfile.open(archive) as packed:
        for member in sorted(filter(tarfile.TarInfo.isfile, packed), key=lambda member: member.name):
            path = folder / Path(member.name).name
            path.write_bytes(packed.extractfile(member).read())
            program, _, variant = path.stem.split("-")
            runs[program][variant].append(path)
    return runs


def compare(before, after, options):
    """Run `ncutui diff` on two folders of these files."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, "before"), Path(scratch, "after")]
        for folder, paths in zip(folders, (before, after), strict=True):
            folder.mkdir()
            for path in paths:
                shutil.copy(path, folder)
        arguments = ["diff", *map(str, folders), *options.split(), "--format", "json"]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code in (0, 1), result.stderr
    return result


def comparisons(runs, size, draws):
    """Yield the slowed kernel and `size` runs for either side. No run is on both."""
    chance = random.Random(1)
    for variants in runs.values():
        for variant, paths in variants.items():
            for _ in range(draws):
                before = chance.sample(variants[UNCHANGED], size)
                yield variant, before, chance.sample([path for path in paths if path not in before], size)


def tally(runs, size, options, draws=DRAWS):
    """A slowdown counts as caught only if the gate fails and names that kernel."""
    alarms = []
    catches = []
    for variant, before, after in comparisons(runs, size, draws):
        result = compare(before, after, options)
        if variant == UNCHANGED:
            alarms.append(result.exit_code == 1)
        else:
            catches.append(result.exit_code == 1 and f"failed: {variant} is" in result.stderr)
    return Tally(sum(alarms), len(alarms), sum(catches), len(catches))


def print_intervals(runs, size):
    unchanged = {program: {UNCHANGED: variants[UNCHANGED]} for program, variants in runs.items()}
    rows = []
    for _, before, after in comparisons(unchanged, size, DRAWS):
        rows += json.loads(compare(before, after, "").stdout)
    with_interval = [row for row in rows if row["change_low_pct"] is not None]
    holding = sum(row["change_low_pct"] <= 0 <= row["change_high_pct"] for row in with_interval)
    marked = sum(row["beyond_noise"] for row in rows)
    print(
        f"{size} a side, unchanged: {holding} of {len(with_interval)} intervals hold 0; "
        f"{marked} of {len(rows)} kernels are marked as changed"
    )


def print_slowdowns(runs):
    for program, variants in runs.items():
        for variant, paths in variants.items():
            if variant != UNCHANGED:
                rows = json.loads(compare(variants[UNCHANGED], paths, f"--kernel ^{variant}$").stdout)
                print(f"{program} {variant}: {rows[0]['before_ns'] / 1000:.0f} us, {rows[0]['change_pct']:+.1f}%")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as unpacked:
        recorded = unpack(sys.argv[1] if len(sys.argv) > 1 else ARCHIVE, Path(unpacked))
        print_slowdowns(recorded)
        for runs_a_side in (1, 3):
            for limits in ("--fail-above 5", RECIPE):
                found = tally(recorded, runs_a_side, limits)
                print(
                    f"{runs_a_side} a side, {limits}: fails {found.false_alarms} of {found.unchanged} unchanged, "
                    f"catches {found.caught} of {found.slowed} slowed"
                )
            print_intervals(recorded, runs_a_side)
