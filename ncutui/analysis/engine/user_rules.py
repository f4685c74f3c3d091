"""Loads the user's own rules, in our form or written for Nsight Compute, and keeps their faults to themselves."""

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import invalidate_caches
from pathlib import Path
from types import ModuleType

from ...errors import InputError
from ...model import Finding
from ...model.text import inert
from ..rule import Rule, Subject
from . import nvrules
from .faults import NotLoaded, describe
from .rule_thread import RuleStopped, RuleThread
from .user_findings import checked

_NO_RULE = "it holds no rule: no @rule function, and no get_identifier() with apply()"
_REPLACED_BY_OURS = ("NvRules.py", "RequestedMetrics.py")
"""Copies of NVIDIA's helpers often lie beside scripts. They work only inside Nsight Compute."""


def load_rules(paths: Iterable[str], thread: RuleThread) -> list[Rule]:
    """Return the rules in each file that is named, or directly inside a folder that is.

    Raises InputError if a path gives no rule. A file that fails beside others that load becomes a rule that says why.
    """
    by_file: dict[Path, list[Rule]] = {}
    failures: dict[Path, str] = {}
    for path in map(Path, paths):
        try:
            files = {file.resolve(): file for file in _files_in(path)}
        except OSError as error:
            raise InputError(inert(f"{error.filename or path}: {error.strerror}")) from error
        for key, file in files.items():
            if key in by_file or key in failures:
                continue
            try:
                by_file[key] = _load(file, thread)
            except NotLoaded as error:
                failures[key] = str(error)
        if not any(map(by_file.get, files)):
            causes = [failures[key] for key in files if key in failures]
            raise InputError(causes[0] if causes else inert(f"{path}: {_NO_RULE}"))
    loaded = [rule for rules in by_file.values() for rule in rules]
    failed = {file.name: Rule(file.name, partial(_fail, cause)) for file, cause in failures.items()}
    return [_contained(rule, thread) for rule in (*loaded, *failed.values())]


def _fail(cause: str, _subject: Subject) -> None:
    raise NotLoaded(cause)


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    scripts = sorted(file for file in path.iterdir() if file.suffix == ".py")
    return [file for file in scripts if file.name not in _REPLACED_BY_OURS and not file.name.startswith((".", "_"))]


def _load(file: Path, thread: RuleThread) -> list[Rule]:
    """Return a file's rules. Raises NotLoaded if it fails, and InputError if it is stopped."""
    name = inert(str(file))
    try:
        if file.exists() and not file.is_file():
            raise NotLoaded(f"{name}: it is not a file")
        source = file.read_bytes()
    except OSError as error:
        raise NotLoaded(f"{name}: {error.strerror}") from error
    try:
        with _importing_from(file.resolve().parent):
            return thread.call(f"loading {inert(file.name)}", partial(_execute, file, source))
    except RuleStopped as error:
        raise InputError(f"{name}: {error}") from error
    except (Exception, SystemExit) as error:
        cause = describe(error)
        raise NotLoaded(cause if cause.startswith(name) else f"{name}: {cause}") from error


def _execute(file: Path, source: bytes) -> list[Rule]:
    """Run a file, and return the rules that it defines."""
    module = ModuleType(f"ncutui_user_rule_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    sys.modules.update(nvrules.MODULES)
    exec(compile(source, file, "exec"), vars(module))
    if hasattr(module, "get_identifier"):
        return [nvrules.as_rule(module)]
    rules = [value for value in vars(module).values() if isinstance(value, Rule)]
    return [rule for rule in rules if rule.check.__module__ == module.__name__]


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a rule import its neighbours, and forget them afterwards so that a reload reads them again."""
    known_modules = set(sys.modules)
    wrote_bytecode = sys.dont_write_bytecode
    sys.path.append(str(folder))  # Last, so that no file there stands in for a library.
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
        for name in set(sys.modules) - known_modules:
            file = getattr(sys.modules[name], "__file__", None)
            if file and Path(file) == folder / f"{name}.py":
                del sys.modules[name]


def _contained(rule: Rule, thread: RuleThread) -> Rule:
    """Return the rule, run on the thread and with its findings checked. Once stopped, it runs no more."""
    name = inert(rule.name)
    was_stopped = False

    def findings(subject: Subject) -> list[Finding]:
        return _all_checked(rule.check(subject) or ())

    def check(subject: Subject) -> list[Finding]:
        nonlocal was_stopped
        if was_stopped:
            raise RuleStopped("it was stopped, and runs again when the rules are reloaded")
        try:
            return thread.call(f"rule {name}", partial(findings, subject))
        except RuleStopped:
            was_stopped = True
            raise

    return rule._replace(name=name, check=check, origin="script")


def _all_checked(findings: Iterable[Finding]) -> list[Finding]:
    results = []
    for finding in findings:
        try:
            results.append(checked(finding))
        except Exception as error:
            if isinstance(findings, Generator):  # Raised at its yield, the error names the rule's own line.
                findings.throw(error)
            raise
    return results
