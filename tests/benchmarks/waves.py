"""Traces products of random shapes, each then with 16 times the rows, for waves_fixes.py: waves.py FOLDER."""

import random
import sys
from pathlib import Path

import torch

LARGER = 16

draw = random.Random(0)
shapes = [(128 * draw.randint(2, 40), 256 * draw.randint(2, 16), 512 * draw.randint(2, 16)) for _ in range(150)]
for name, scale in ("waves-before", 1), ("waves-after", LARGER):
    with torch.profiler.profile(record_shapes=True) as profiler:
        for rows, columns, depth in shapes:
            left = torch.randn(scale * rows, depth, device="cuda", dtype=torch.bfloat16)
            right = torch.randn(columns, depth, device="cuda", dtype=torch.bfloat16)
            for _ in range(2):
                left @ right.T
            torch.cuda.synchronize()
            torch.cuda._sleep(4_000_000)  # A GPU that is kept at full power lowers its clock.
    profiler.export_chrome_trace(str(Path(sys.argv[1], f"{name}.json.gz")))
