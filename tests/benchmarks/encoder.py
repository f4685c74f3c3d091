"""Training steps of a small post-norm encoder, for fusion.py: encoder.py TRACE.json [compile]."""

import math
import sys

import torch
from torch import nn
from torch.nn import functional

BATCH, LENGTH, WIDTH, HEADS, CLASSES = 32, 384, 768, 12, 512


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(WIDTH))
        self.bias = nn.Parameter(torch.zeros(WIDTH))

    def forward(self, x):
        mean = x.mean(-1, keepdim=True)
        variance = (x - mean).pow(2).mean(-1, keepdim=True)
        return self.weight * ((x - mean) / torch.sqrt(variance + 1e-5)) + self.bias


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.first, self.second = Norm(), Norm()

    def forward(self, x):
        q, k, v = (each(x).view(BATCH, LENGTH, HEADS, -1).transpose(1, 2) for each in (self.q, self.k, self.v))
        attended = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(x.shape)
        x = self.first(x + functional.dropout(self.mix(attended), 0.1))
        h = self.up(x)
        h = 0.5 * h * (1 + torch.tanh(math.sqrt(2 / math.pi) * (h + 0.044715 * torch.pow(h, 3))))
        return self.second(x + functional.dropout(self.down(h), 0.1))


model = nn.Sequential(Layer(), Layer(), nn.Linear(WIDTH, CLASSES)).cuda().bfloat16()
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
batch = torch.randn(BATCH, LENGTH, WIDTH, device="cuda", dtype=torch.bfloat16)
labels = torch.randint(CLASSES, (BATCH * LENGTH,), device="cuda")
forward = torch.compile(model) if "compile" in sys.argv else model


def step():
    functional.cross_entropy(forward(batch).flatten(0, 1), labels).backward()
    optimizer.step()
    optimizer.zero_grad()
    torch.cuda.synchronize()


for _ in range(3):
    step()
with torch.profiler.profile(record_shapes=True, with_stack=True) as profiler:
    step()
profiler.export_chrome_trace(sys.argv[1])
