"""Process-wide settings that suit a worker, which runs for weeks and computes while it talks to Kafka."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Each read or write gives up the GIL, and waits this long to get it back from a stage. Python's is 5 ms.
SWITCH_SECONDS = 0.0005

# torch keeps a oneDNN kernel for each shape of batch, up to 1,024, and a stream's shapes seldom repeat.
KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "16"}


@contextmanager
def tuned_for_streaming() -> Iterator[None]:
    """Enter before any model runs, which is when the kernel caches are sized."""
    for name, capacity in KERNEL_CACHES.items():
        os.environ.setdefault(name, capacity)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
        gc.unfreeze()  # or native libraries report leaks as the process ends


def freeze_models() -> None:
    """Or each full collection walks the models and word lists, and holds up every stage."""
    gc.freeze()
