"""Loads the user's own rules, in our form or written for Nsight Compute, and keeps their faults to themselves."""

import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType

from ...errors import InputError
from ...model import Finding, FocusMetric, Marker, Severity
from ...model.metric import as_number
from ...model.text import inert, inert_lines
from ..rule import Rule, Subject

_PACKAGE = str(Path(__file__).parents[2])
_OURS = ("NvRules.py", "RequestedMetrics.py")
"""Copies of NVIDIA's helpers often lie beside scripts. They work only inside Nsight Compute."""
# The user's code need not be thread-safe, and sys.stdout and sys.path are everyone's.
_ONE_AT_A_TIME = threading.RLock()


def load_rules(paths: Iterable[str]) -> list[Rule]:
    """Runs each file that is named, or directly inside a folder that is. Raises InputError if one cannot be used."""
    by_file: dict[Path, list[Rule]] = {}
    for path in map(Path, paths):
        try:
            files = [file for file in sorted(path.iterdir()) if _may_hold_rules(file)] if path.is_dir() else [path]
            for file in files:
                if file.resolve() not in by_file:
                    by_file[file.resolve()] = _load(file)
        except OSError as error:
            raise InputError(inert(f"{error.filename or path}: {error.strerror}")) from error
        if not any(by_file[file.resolve()] for file in files):
            raise InputError(
                inert(f"{path}: it holds no rule: no @rule function, and no get_identifier() with apply()")
            )
    return [_contained(rule) for rules in by_file.values() for rule in rules]


def describe(error: BaseException) -> str:
    """`file:line: cause`, for the last place in the rule's own folder."""
    if isinstance(error, SyntaxError) and error.filename:
        return inert(f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not frame.filename.startswith(_PACKAGE)]
    own = [frame for frame in outside if Path(frame.filename).parent == Path(outside[0].filename).parent]
    place = f"{own[-1].filename}:{own[-1].lineno}: " if own else ""
    return inert(f"{place}{type(error).__name__}: {error}".removesuffix(": "))


def _may_hold_rules(file: Path) -> bool:
    return file.suffix == ".py" and file.name not in _OURS and not file.name.startswith((".", "_"))


def _load(file: Path) -> list[Rule]:
    from . import nvrules

    if file.exists() and not file.is_file():
        raise InputError(inert(f"{file}: it is not a file"))
    source = file.read_bytes()
    module = ModuleType(f"ncutui_user_rule_{file.stem}")
    module.__file__ = str(file)
    try:
        with _ONE_AT_A_TIME, redirect_stdout(sys.stderr), _importing_from(file.resolve().parent):
            sys.modules.update({module.__name__: module, **nvrules.MODULES})
            exec(compile(source, file, "exec"), vars(module))
            if hasattr(module, "get_identifier"):
                return [nvrules.as_rule(module)]
    except (Exception, SystemExit) as error:
        cause = describe(error)
        raise InputError(cause if cause.startswith(inert(str(file))) else f"{inert(str(file))}: {cause}") from error
    rules = (value for value in vars(module).values() if isinstance(value, Rule))
    return [rule for rule in rules if rule.check.__module__ == module.__name__]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Lets a rule import its neighbours, and forgets them afterwards so that a reload reads them again."""
    known, wrote_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))  # Last, so that no file there stands in for a library.
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        for name in set(sys.modules) - known:
            if Path(getattr(sys.modules[name], "__file__", None) or "") == folder / f"{name}.py":
                del sys.modules[name]


def _contained(rule: Rule) -> Rule:
    def check(subject: Subject) -> list[Finding]:
        with _ONE_AT_A_TIME, redirect_stdout(sys.stderr):
            return [_checked(finding) for finding in rule.check(subject) or ()]

    return rule._replace(name=inert(rule.name), check=check, origin="script")


def _checked(finding: object) -> Finding:
    """With inert text and true numbers, so that a mistake shows here and not when the finding is drawn."""
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule must yield subject.finding(...), not {type(finding).__name__}")
    if finding.speedup_scope not in (None, "global", "local"):
        raise ValueError('speedup_scope must be "global" or "local"')
    speedup = _number(finding.speedup_pct)
    tables = [
        table._replace(
            title=inert(table.title),
            columns=tuple(map(inert, table.columns)),
            rows=tuple(
                tuple(cell for cell, _ in zip(map(_cell, row), table.columns, strict=True)) for row in table.rows
            ),
            addresses=tuple(map(int, table.addresses)),
        )
        for table in finding.tables
    ]
    return finding._replace(
        title=inert(finding.title),
        message=inert_lines(finding.message),
        section=inert(finding.section),
        severity=Severity(finding.severity),
        speedup_pct=speedup,
        speedup_scope=None if speedup is None else finding.speedup_scope or "local",
        likely_gain_pct=_number(finding.likely_gain_pct),
        likely_reason=inert(finding.likely_reason),
        focus_metrics=tuple(
            FocusMetric(inert(name), _number(value), severity, inert(hint))
            for name, value, severity, hint in finding.focus_metrics
        ),
        tables=tuple(tables),
        markers=tuple(
            Marker(inert(text), Severity(severity), address, inert(file), line)
            for text, severity, address, file, line in finding.markers
        ),
        same_as=tuple(map(inert, finding.same_as)),
    )


def _number(value: float | None) -> float | None:
    return None if value is None else as_number(float(value))


def _cell(value: object) -> int | float | str | None:
    return value if value is None or isinstance(value, int | float) else inert(str(value))
