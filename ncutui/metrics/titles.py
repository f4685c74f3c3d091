"""Short titles for metrics' columns. Cut in the middle, a name would lose just the words that say what it counts."""

import re
from collections.abc import Sequence

_STOCK_WORDS = re.compile(
    r"^(launch|derived)__|^device__attribute_|^smsp__(average|pcsamp)_warps?_(latency_)?issue_stalled_"
    r"|_per_issue_active$|_per_warp_active$|(?<=__)(t|sass)_|_?pipe_lsu(?=_)|_mem(?=_(global|shared|local))|_op(?=_)"
)


def short_titles(names: Sequence[str]) -> list[str]:
    """Return each name without its rollup and stock words, or whole where another would then read the same."""
    titles = [_STOCK_WORDS.sub("", name.partition(".")[0]).replace("__", " ") for name in names]
    return [title if titles.count(title) == 1 else name for name, title in zip(names, titles, strict=True)]
