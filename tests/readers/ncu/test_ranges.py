import pytest

from ncutui.model import Process
from ncutui.readers.ncu import schema
from ncutui.readers.ncu.metrics import Names
from ncutui.readers.ncu.results import to_launch

MAIN = 100
OTHER = 101
BACKWARD = "autograd::engine::evaluate_function: MmBackward0"


@pytest.mark.parametrize(
    ("thread", "pushed_by_other", "expected"),
    [
        (MAIN, ["load"], ("step",)),
        (OTHER, ["load"], ("load",)),
        (OTHER, [], ("step",)),
        (OTHER, [BACKWARD], ("step", BACKWARD)),
    ],
)
def test_a_backward_pass_lies_inside_the_main_threads_ranges(thread, pushed_by_other, expected):
    kernel = schema.Kernel(thread=thread)
    for owner, names in ((MAIN, ["step"]), (OTHER, pushed_by_other)):
        stack = kernel.nvtx.threads.add(id=owner).stacks.add()
        for name in names:
            stack.ranges.add(name=name.encode())
    assert to_launch(kernel, 0, "kernel", Process(pid=MAIN), Names()).ranges == expected
