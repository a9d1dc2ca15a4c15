"""One classifier in a process of its own. It answers each line of batches with their CPU seconds.

It is run by its path, and uses only the public API, so that it can time any checkout.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

PLAIN = "transformers"
PLAIN_MODEL = "google-bert/bert-base-chinese"
PLAIN_BATCH = 8  # on a CPU, a larger one loses more to padding than it gains

Classify = Callable[[list[str]], object]


def _plain(revision: str) -> Classify:
    """The head is untrained, which costs the same. Sorting by length spares it most of the padding."""
    from huggingface_hub import snapshot_download
    from transformers import logging, pipeline

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = snapshot_download(PLAIN_MODEL, revision=revision, local_files_only=True)
    classifier = pipeline("text-classification", folder, device="cpu", truncation=True)
    return lambda texts: classifier(sorted(texts, key=len), batch_size=PLAIN_BATCH)


def _decloak(profile: str) -> Classify:
    from decloak import Moderator

    return Moderator(profile=profile, device="cpu", threads=1, cache_size=0).moderate


def _peak_megabytes() -> float:
    """Not `getrusage`, whose peak starts at that of the parent."""
    with Path("/proc/self/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def main(kind: str, *arguments: str) -> None:
    classify = _plain(*arguments) if kind == PLAIN else _decloak(kind)
    for line in sys.stdin:
        batches = json.loads(line)
        started = time.process_time()
        for batch in batches:
            classify(batch)
        print(json.dumps([time.process_time() - started, _peak_megabytes()]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
