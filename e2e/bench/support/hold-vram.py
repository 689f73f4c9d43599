"""Makes a large NVIDIA card small. Each input line is the MiB to leave free, or empty; each answer is the bytes free."""
import sys

from cupy.cuda import runtime

MIB = 2**20
held = []


def free_bytes():
    return runtime.memGetInfo()[0]


def leave_free(wanted):
    while held and free_bytes() < wanted:
        runtime.free(held.pop())
    while (surplus := free_bytes() - wanted) >= 2 * MIB:
        held.append(runtime.malloc(min(surplus // (2 * MIB) * 2 * MIB, 1024 * MIB)))


for line in sys.stdin:
    if line.strip():
        leave_free(int(line) * MIB)
    print(free_bytes(), flush=True)
