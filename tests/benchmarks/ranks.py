"""Traces two ranks of DDP on one GPU, of which the second is late: torchrun --nproc-per-node 2 ranks.py FOLDER."""

import os
import sys
import time

import torch
from torch import distributed, nn, profiler

rank = int(os.environ["RANK"])
# NCCL refuses two ranks on one GPU, unless they seem to be on two hosts.
os.environ.update(NCCL_HOSTID=f"h{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
torch.cuda.set_device(0)
distributed.init_process_group("nccl")
model = nn.parallel.DistributedDataParallel(nn.Sequential(nn.Linear(256, 512), nn.ReLU(), nn.Linear(512, 256)).cuda())
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
batch = torch.randn(4096, 256, device="cuda")


def step():
    model(batch).square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()


for _ in range(3):
    step()
schedule = profiler.schedule(wait=0, warmup=1, active=2, repeat=1)
save = profiler.tensorboard_trace_handler(sys.argv[1], use_gzip=True)
with profiler.profile(schedule=schedule, record_shapes=True, on_trace_ready=save) as recording:
    for _ in range(3):
        time.sleep(0.02 * rank)
        step()
        recording.step()
distributed.destroy_process_group()
