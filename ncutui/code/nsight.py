"""NVIDIA's `ncu_report` in the user's own Nsight Compute, for where its package has no wheel."""

import os
import re
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ..hosts.local import LOCAL
from ..hosts.nsight_folders import INSTALL_FOLDERS

NO_NCU_REPORT = (
    "`pip install ncu-report`, or where that has no wheel, put the `ncu` of an Nsight Compute on PATH "
    "or its extras/python on PYTHONPATH"
)
_NCU_REPORT = "extras/python/ncu_report.py"


def has_ncu_report_package() -> bool:
    return find_spec("ncu_report") is not None


@cache
def nsights_ncu_report() -> Path | None:
    """Return the folder with the `ncu_report` of the Nsight Compute on PATH, or else of the newest in a usual place."""
    modules: list[Path] = []
    if ncu := shutil.which("ncu"):
        folder = Path(ncu).resolve().parent
        # It is Nsight Compute's own, or else a toolkit's script that leads to it.
        modules += folder.glob(_NCU_REPORT)
        modules += sorted(folder.parent.glob(f"nsight?compute*/{_NCU_REPORT}"), key=_version, reverse=True)
    matches = LOCAL.matching([f"{folder}/{_NCU_REPORT}" for folder in INSTALL_FOLDERS])
    modules += sorted((Path(path) for paths in matches for path in paths), key=_version, reverse=True)
    return modules[0].parent if modules else None


def environment_with_ncu_report() -> dict[str, str] | None:
    """Return the environment in which Python finds Nsight Compute's copy, if that is needed and there is one."""
    if has_ncu_report_package() or not nsights_ncu_report():
        return None
    folders = [str(nsights_ncu_report()), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, folders))}


def _version(module: Path) -> list[int]:
    """Return the numbers in the name of the installation that holds the module."""
    return [int(number) for number in re.findall("[0-9]+", module.parents[2].name)]
