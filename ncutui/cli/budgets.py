"""`--fail-if`, which `summary` and `diff` share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from .messages import fail_gate

if TYPE_CHECKING:
    from ..analysis.summary.query import Query
    from ..session import Session

Budgets = Sequence["Query"]


def _queries(_context: click.Context, _option: click.Parameter, texts: Sequence[str]) -> Budgets:
    if not texts:
        return ()
    from ..analysis.summary.query_syntax import parse_query

    queries = [parse_query(text) for text in texts]
    if not all(query.terms for query in queries):
        raise click.BadParameter("it takes a filter, as in 'likely>30'")
    return queries


budgets_option = click.option(
    "--fail-if",
    "budgets",
    callback=_queries,
    multiple=True,
    metavar="QUERY",
    help="Exit 1 if a launch matches this filter, as in 'likely>30'; may repeat.",
)


def check_budgets(session: "Session", budgets: Budgets) -> None:
    """Have the command fail at its end if one of the chosen launches breaks a budget."""
    from ..analysis.compare.budgets import broken_budgets

    snapshot = session.snapshot
    fail_gate(broken_budgets(snapshot.summary, budgets, snapshot.metric_columns))
