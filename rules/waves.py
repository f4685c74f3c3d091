"""A product's tiles are dealt out to the SMs in waves, and the last wave takes as long however few tiles it has."""

import re
from collections.abc import Iterator
from math import ceil, prod

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch
from ncutui.analysis.sequence.products import dimensions, open_products, saved_by
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule

FIRES_BELOW = 0.8

_TILE = re.compile(r"(?:_|tilesize)([1-9]\d{0,3})x([1-9]\d{0,3})")
_SHARES_TILES = re.compile(r"(?i)stream_?k")


@sequence_rule("waves", Kind.SHAPE, after=["precision"])
def waves(program: Program) -> Iterator[Proposal]:
    for launch in open_products(program):
        sms = program.gpu(launch).sms
        tiles = _tiles(launch, sms)
        if not sms or not tiles:
            continue
        places = ceil(tiles / sms) * sms
        if tiles / places >= FIRES_BELOW:
            continue
        at_best = saved_by(program, launch, places / tiles)
        yield Proposal(
            "Fill the last wave",
            f"The product has {tiles:,} tiles for {sms} SMs, so {places - tiles} of them idle through the last wave. "
            f"Choose a batch or a width that gives just under a multiple of {sms} tiles, or join products that share "
            "an operand.",
            [launch],
            # The SMs that do work have L2 and the power budget to themselves.
            Saving(at_best / 2, 0, at_best),
            "for the same work, in full waves",
        )


def _tiles(launch: Dispatch, sms: int) -> int:
    """Return how many pieces the work is cut into, or 0 if that cannot be told."""
    tile = _TILE.search(launch.full_name)
    if not tile or not launch.grid or _SHARES_TILES.search(launch.full_name):
        return 0
    blocks = prod(launch.grid)
    product = dimensions(launch)
    if not product or blocks > sms:
        return blocks
    # A persistent kernel has at most a block an SM, which goes from tile to tile. cuBLAS computes the transpose.
    tiles = product.batch * ceil(product.n / int(tile[1])) * ceil(product.m / int(tile[2]))
    return max(blocks, tiles)
