"""Traces steps before and after one fix to a call, for call_fixes.py: calls.py FOLDER. It needs a GPU."""

import sys
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional


def trace(name, model, batch, *, fused=False, autocast=False):
    optimizer = torch.optim.AdamW(model.parameters(), fused=fused or None)

    def step():
        with torch.autocast("cuda", torch.bfloat16, enabled=autocast):
            result = model(batch)
        result.backward(torch.ones_like(result))
        optimizer.step()
        optimizer.zero_grad()
        torch.cuda.synchronize()

    record(name, step)


def record(name, step):
    for _ in range(3):
        step()
    with torch.profiler.profile(record_shapes=True) as profiler:
        step()
    profiler.export_chrome_trace(str(Path(sys.argv[1], f"{name}.json.gz")))


def perceptron(classes=4096):
    return nn.Sequential(nn.Linear(1024, 4096), nn.GELU(), nn.Linear(4096, classes)).cuda()


class Residual(nn.Sequential):
    def forward(self, x):
        return functional.relu(x + super().forward(x))


def convolutions():
    def layer():
        return nn.Conv2d(128, 128, 3, padding=1, bias=False), nn.BatchNorm2d(128)

    return nn.Sequential(*[Residual(*layer(), nn.ReLU(), *layer()) for _ in range(2)]).cuda().bfloat16()


rows = torch.randn(8192, 1024, device="cuda")
trace("precision-before", perceptron(), rows)
torch.set_float32_matmul_precision("high")
trace("precision-after", perceptron(), rows)
trace("autocast-after", perceptron(), rows, autocast=True)

trace("optimizer-before", perceptron().bfloat16(), rows.bfloat16())
trace("optimizer-after", perceptron().bfloat16(), rows.bfloat16(), fused=True)

trace("alignment-before", perceptron(4095).bfloat16(), rows.bfloat16())
trace("alignment-after", perceptron().bfloat16(), rows.bfloat16())

images = torch.randn(64, 128, 56, 56, device="cuda", dtype=torch.bfloat16)
last = {"memory_format": torch.channels_last}
trace("copies-before", convolutions(), images)
trace("copies-after", convolutions().to(**last), images.to(**last))
trace("convolutions-eager", convolutions().to(**last), images.to(**last))
trace("convolutions-compiled", torch.compile(convolutions().to(**last)), images.to(**last))

tokens = torch.randn(16, 512, 768, device="cuda")
block = nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu", batch_first=True, norm_first=True).cuda()
trace("stock-eager", block, tokens, autocast=True)
trace("stock-compiled", torch.compile(block), tokens, autocast=True)


weights, gradients, momenta = ([torch.randn(2048, 2048, device="cuda") for _ in range(12)] for _ in range(3))


def lion():
    for weight, gradient, momentum in zip(weights, gradients, momenta, strict=True):
        weight.mul_(0.999).add_(momentum.lerp(gradient, 0.1).sign_(), alpha=-1e-4)
        momentum.lerp_(gradient, 0.01)


record("loop-eager", lion)
record("loop-compiled", torch.compile(lion))
