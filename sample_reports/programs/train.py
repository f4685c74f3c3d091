"""Training steps of a small classifier. With `trace PATH` two are traced, and with `ranges` one is marked for ncu."""

import sys

import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from torch import nn

BATCH, WIDTH, CLASSES = 16384, 1024, 1000


@triton.jit
def to_rows(columns, rows, BATCH: tl.constexpr, WIDTH: tl.constexpr):
    sample = tl.program_id(0)
    feature = tl.arange(0, WIDTH)
    values = tl.load(columns + feature * BATCH + sample)
    tl.store(rows + sample * WIDTH + feature, values.to(tl.bfloat16))


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(WIDTH))

    def forward(self, x):
        centred = x - x.mean(-1, keepdim=True)
        variance = (centred * centred).mean(-1, keepdim=True)
        return centred * torch.rsqrt(variance + 1e-5) * self.scale


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = Norm()
        self.up = nn.Linear(WIDTH, 2 * WIDTH, bias=False)
        self.down = nn.Linear(2 * WIDTH, WIDTH, bias=False)

    def forward(self, x):
        hidden = self.up(self.norm(x))
        return x + self.down(hidden * torch.sigmoid(1.702 * hidden))


model = nn.Sequential(Block(), nn.Linear(WIDTH, CLASSES, bias=False)).cuda().bfloat16()
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
columns = torch.randn(WIDTH, BATCH, device="cuda")
inputs = torch.empty(BATCH, WIDTH, device="cuda", dtype=torch.bfloat16)
labels = torch.randint(CLASSES, (BATCH,), device="cuda")
if "compile" in sys.argv:
    model = torch.compile(model)


def step():
    to_rows[(BATCH,)](columns, inputs, BATCH, WIDTH)
    loss = F.cross_entropy(model(inputs), labels)
    logged = loss.item()
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return logged


for _ in range(3):
    step()
if "trace" in sys.argv:
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=2, repeat=1)
    with torch.profiler.profile(schedule=schedule, record_shapes=True, with_stack=True, acc_events=True) as profiler:
        for _ in range(3):
            step()
            profiler.step()
    profiler.export_chrome_trace(sys.argv[-1])
    for row in profiler.key_averages():
        print(row.key, row.device_type.name, row.count, row.self_device_time_total, sep="\t")
elif "ranges" in sys.argv:
    with torch.cuda.profiler.profile(), torch.autograd.profiler.emit_nvtx(record_shapes=True):
        step()
