"""Runs scripts written for Nsight Compute's documented rule API. The names in here are that API's."""

from functools import partial
from types import ModuleType
from typing import Any

from ....model import Finding
from ....model.text import inert
from ...rule import MissingMetrics, Rule, Subject
from . import api, requested

MODULES = {"NvRules": api, "RequestedMetrics": requested}
"""What scripts import, by the names that they use."""


def as_rule(script: ModuleType) -> Rule:
    """Return a script as one of our rules. Raises TypeError if it is not complete."""
    name = str(script.get_identifier())
    if not callable(getattr(script, "apply", None)):
        raise TypeError("the script has get_identifier() but no apply(handle)")
    title = str(_ask(script, "get_name", name))
    section = str(_ask(script, "get_section_identifier", ""))
    parents = tuple(map(str, _ask(script, "get_parent_rules_identifiers", ())))
    return Rule(name, partial(_apply, script, title), parents=parents, section=inert(section))


def _ask(script: ModuleType, function: str, default: object) -> Any:
    """Return what one of a script's optional functions says."""
    if not hasattr(script, function):
        return default
    return getattr(script, function)()


def _apply(script: ModuleType, title: str, subject: Subject) -> list[Finding]:
    """Return a script's findings on a launch. Raises MissingMetrics if it needs one that was not collected."""
    context = api.IContext(subject, title)
    if hasattr(script, "evaluate"):
        script.evaluate(context)
    missing = [inert(metric) for metric in context.evaluator.metrics if metric not in context.action]
    if missing:
        raise MissingMetrics(*missing)
    try:
        script.apply(context)
    except AttributeError as error:
        # ncu runs a script only where its section was collected, so scripts take that section's metrics as given.
        if context.action.last_missing and "'NoneType'" in str(error):
            raise MissingMetrics(context.action.last_missing) from error
        raise
    return context.frontend().finish()
