"""The built-in rules, one a file."""

from .bank_conflicts import bank_conflicts
from .compute_vs_memory import compute_vs_memory
from .divergence import divergence
from .fp64 import fp64
from .local_memory import local_memory
from .occupancy import occupancy
from .short_launch import short_launch
from .small_grid import small_grid
from .uncoalesced_global import uncoalesced_global
from .unmeasured import unmeasured

RULES = (
    compute_vs_memory,
    uncoalesced_global,
    bank_conflicts,
    divergence,
    small_grid,
    occupancy,
    fp64,
    local_memory,
    short_launch,
    unmeasured,
)
