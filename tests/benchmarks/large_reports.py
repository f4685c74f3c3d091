"""Makes large reports by repeating the launches of small real ones."""

from itertools import cycle, islice
from pathlib import Path

import zstandard

from ncutui.readers.ncu import container, schema
from ncutui.readers.ncu.storage import Storage


def stretch(small: Path, launches: int, large: Path) -> Path:
    """`small` is a plain .ncu-rep. A `large` that ends in z is compressed."""
    with small.open("rb") as file:
        storage, blocks = Storage(file), []
        for event in container.scan(storage):
            if isinstance(event, container.Pause):
                break
            if isinstance(event, schema.BlockHeader):
                process = event.process
            elif isinstance(event, container.Entry) and event.kind == "kernel":
                blocks.append(container.block("kernel", storage.read(event.offset, event.size), process=process))
    with zstandard.open(large, "wb") if large.suffix.endswith("z") else large.open("wb") as out:
        out.write(small.read_bytes())
        for block in islice(cycle(blocks), launches - len(blocks)):
            out.write(block)
    return large
