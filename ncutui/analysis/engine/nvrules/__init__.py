"""Runs scripts written for Nsight Compute's documented rule API. The names in here are that API's."""

from types import ModuleType

from ....model import Finding
from ....model.text import inert
from ...rule import MissingMetrics, Rule, Subject
from . import api, requested

MODULES = {"NvRules": api, "RequestedMetrics": requested}


def as_rule(script: ModuleType) -> Rule:
    name = str(script.get_identifier())
    if not callable(getattr(script, "apply", None)):
        raise TypeError("the script has get_identifier() but no apply(handle)")
    title = str(script.get_name()) if hasattr(script, "get_name") else name
    section = str(script.get_section_identifier()) if hasattr(script, "get_section_identifier") else ""
    parents = script.get_parent_rules_identifiers() if hasattr(script, "get_parent_rules_identifiers") else ()

    def check(subject: Subject) -> list[Finding]:
        context = api.IContext(subject, title)
        if hasattr(script, "evaluate"):
            script.evaluate(context)
        if missing := [metric for metric in context.evaluator.metrics if metric not in subject.launch.metrics]:
            raise MissingMetrics(*map(inert, missing))
        try:
            script.apply(context)
        except AttributeError as error:
            # ncu runs a script only where its section was collected, so scripts take that section's metrics as given.
            if context.action.last_missing and "'NoneType'" in str(error):
                raise MissingMetrics(context.action.last_missing) from error
            raise
        return context.frontend().finish()

    return Rule(name, check, parents=tuple(map(str, parents)), section=inert(section))
