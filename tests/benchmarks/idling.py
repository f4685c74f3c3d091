"""Times and traces steps before and after a fix to their launches, for idling_fixes.py: idling.py FOLDER [unseen].

It needs a GPU and torchvision.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import torch
import torchvision
from torch import nn

RECORDINGS = {"bare": {}, "shapes": {"record_shapes": True}, "stacks": {"record_shapes": True, "with_stack": True}}
STEPS = 3


def perceptron(width, depth, rows):
    layers = [layer for _ in range(depth) for layer in (nn.Linear(width, width), nn.ReLU())]
    return nn.Sequential(*layers), torch.randn(rows, width)


def encoder(depth, tokens, width=512):
    layers = [nn.TransformerEncoderLayer(width, 8, 4 * width, batch_first=True) for _ in range(depth)]
    return nn.Sequential(*layers), torch.randn(tokens // 128, 128, width)


def convnet(batch, name="resnet18"):
    last = {"memory_format": torch.channels_last}
    return torchvision.models.get_model(name).to(**last), torch.randn(batch, 3, 224, 224).to(**last)


class Recurrence(nn.GRUCell):
    def forward(self, inputs):
        state = None
        for each in inputs:
            state = super().forward(each, state)
        return state


def recurrence(width, rows):
    return Recurrence(width, width), torch.randn(24, rows, width)


def gated(width, rows):
    layers = [layer for _ in range(6) for layer in (nn.RMSNorm(width), nn.Linear(width, 2 * width), nn.GLU())]
    return nn.Sequential(*layers), torch.randn(rows, width)


def compiled(built):
    return torch.compile(built[0]), built[1]


def training(built, extra=lambda model, loss: None, **options):
    """Return a step. `extra` runs between the backward pass and the optimiser."""
    model, batch = (each.cuda().bfloat16() for each in built)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-6, momentum=0.9, **options)

    def step():
        optimizer.zero_grad()
        loss = model(batch).float().square().mean()
        loss.backward()
        extra(model, loss)
        optimizer.step()

    return step


def inference(built):
    model, batch = (each.cuda().bfloat16() for each in built)
    model.eval()
    return torch.no_grad()(lambda: model(batch))


def graphed(step):
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return step, graph.replay


def logging_the_loss(built):
    return training(built, lambda _, loss: loss.item()), training(built)


def logging_each_norm(built):
    def norms(model, _loss):
        return (each.grad.norm() for each in model.parameters())

    return training(built, lambda *both: [norm.item() for norm in norms(*both)]), training(
        built, lambda *both: list(norms(*both))
    )


def after_each_layer(built, look):
    model, batch = (each.cuda().bfloat16() for each in built)

    @torch.no_grad()
    def step():
        values = batch
        for layer in model:
            values = layer(values)
            look(values)

    return step


def checking_each_layer(built):
    looks = (lambda values: bool(values.isnan().any()), lambda values: values.isnan().any())
    return [after_each_layer(built, look) for look in looks]


def masking(built):
    looks = (lambda values: values[0][values[0] > 1].sum(), lambda values: (values[0] * (values[0] > 1)).sum())
    return [after_each_layer(built, look) for look in looks]


def uploading(built):
    labels = torch.zeros(1024).pin_memory()
    return [training(built, lambda *_, later=later: labels.cuda(non_blocking=later)) for later in (False, True)]


def summing_in_a_loop(built):
    vectors = [each.detach().cuda() for each in built[0].parameters() if each.dim() == 1]
    return lambda: [each.norm() for each in vectors], lambda: torch._foreach_norm(vectors)


def updating_in_a_loop(built):
    return training(built, foreach=False), training(built, foreach=True)


def averaging_in_a_loop(built):
    weights = [each.detach().cuda() for each in built[0].parameters()]
    means = [each.clone() for each in weights]

    def looped():
        for mean, weight in zip(means, weights, strict=True):
            mean.lerp_(weight, 0.01)

    return looped, lambda: torch._foreach_lerp_(means, weights, 0.01)


def fitted_cases():
    """Yield the rule, the case's name, and a step before and after the rule's fix. The constants come from these."""
    yield "launch-bound", "perceptron", *graphed(training(perceptron(256, 8, 64)))
    yield "launch-bound", "wide-perceptron", *graphed(training(perceptron(2048, 8, 2048)))
    yield "launch-bound", "encoder-inference", *graphed(inference(encoder(6, 128)))
    yield "launch-bound", "resnet-inference", *graphed(inference(convnet(8)))
    for tokens in (1024, 8192, 16384, 32768):
        yield "launch-bound", f"encoder-{tokens}", *graphed(training(encoder(4, tokens)))
    for batch in (16, 64, 128):
        yield "launch-bound", f"resnet-{batch}", *graphed(training(convnet(batch)))
    for tokens in (1024, 16384, 65536):
        yield "synchronisation", f"loss-{tokens}", *logging_the_loss(encoder(4, tokens))
        yield "synchronisation", f"norms-{tokens}", *logging_each_norm(encoder(4, tokens))
        yield "synchronisation", f"checks-{tokens}", *checking_each_layer(encoder(4, tokens))
    yield "synchronisation", "loss-resnet", *logging_the_loss(convnet(256))
    yield "synchronisation", "checks-perceptron", *checking_each_layer(perceptron(2048, 8, 8192))
    yield "tensor-loop", "update-perceptron", *updating_in_a_loop(perceptron(256, 16, 64))
    yield "tensor-loop", "update-encoder", *updating_in_a_loop(encoder(4, 1024, width=256))
    yield "tensor-loop", "update-resnet", *updating_in_a_loop(convnet(16))
    yield "tensor-loop", "average-perceptron", *averaging_in_a_loop(perceptron(256, 16, 64))
    yield "tensor-loop", "average-resnet", *averaging_in_a_loop(convnet(16))


def unseen_cases():
    for rows in (32, 2048, 8192):
        yield "launch-bound", f"recurrence-{rows}", *graphed(training(recurrence(1024, rows)))
    for rows in (256, 8192, 32768):
        yield "launch-bound", f"gated-{rows}", *graphed(training(gated(1024, rows)))
    yield "launch-bound", "gated-compiled", *graphed(training(compiled(gated(1024, 1024))))
    yield "launch-bound", "mobilenet-inference", *graphed(inference(convnet(32, "mobilenet_v3_large")))
    yield "launch-bound", "regnet", *graphed(training(convnet(64, "regnet_x_400mf")))
    yield "launch-bound", "vgg-inference", *graphed(inference(convnet(8, "vgg16")))
    for rows in (256, 8192, 32768):
        yield "synchronisation", f"mask-{rows}", *masking(gated(1024, rows))
        yield "synchronisation", f"upload-{rows}", *uploading(gated(1024, rows))
    yield "synchronisation", "norms-vgg", *logging_each_norm(convnet(16, "vgg16"))
    yield "synchronisation", "loss-recurrence", *logging_the_loss(recurrence(1024, 8192))
    yield "tensor-loop", "update-mobilenet", *updating_in_a_loop(convnet(16, "mobilenet_v3_small"))
    yield "tensor-loop", "update-gated", *updating_in_a_loop(gated(1024, 1024))
    yield "tensor-loop", "average-regnet", *averaging_in_a_loop(convnet(1, "regnet_x_400mf"))
    yield "tiny-launches", "sums-regnet", *summing_in_a_loop(convnet(1, "regnet_x_400mf"))
    yield "tiny-launches", "sums-encoder", *summing_in_a_loop(encoder(6, 128))


def elapsed_ns(step, count=10):
    torch.cuda.synchronize()
    start = time.perf_counter_ns()
    for _ in range(count):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter_ns() - start) / count


def trace(step, path, **options):
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=STEPS, repeat=1)
    with torch.profiler.profile(schedule=schedule, **options) as profiler:
        for _ in range(1 + STEPS):
            step()
            profiler.step()
    profiler.export_chrome_trace(str(path))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    prepared = list(unseen_cases() if "unseen" in sys.argv else fitted_cases())
    times = []
    # All timing comes first, as the profiler slows launches for the rest of the process.
    for rule, name, *steps in prepared:
        rounds = [[elapsed_ns(step) for step in steps] for _ in range(6)]
        before_ns, after_ns = map(statistics.median, zip(*rounds[1:], strict=True))
        times.append({"rule": rule, "name": name, "before_ns": before_ns, "after_ns": after_ns})
    (folder / "times.json").write_text(json.dumps(times))
    for rule, name, before, after in prepared:
        for recording, options in RECORDINGS.items():
            trace(before, folder / f"{name}-{recording}.json.gz", **options)
        if rule != "launch-bound":
            trace(after, folder / f"{name}-after.json.gz", record_shapes=True)
