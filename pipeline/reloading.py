"""Loading a replaced model beside the one in use, since its encoder can take minutes to prepare."""

import threading

from pipeline.stages import Stages

POLL_SECONDS = 1


class ModelReloader(threading.Thread):
    """For processes that run for ever. A file or a replay keeps the model that it began with."""

    def __init__(self, stages: Stages) -> None:
        super().__init__(name="reloader", daemon=True)
        self._stages = stages
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.wait(POLL_SECONDS):
            self._stages.refresh_models()

    def stop(self, seconds: float | None = None) -> None:
        """Wait so long for a load in hand. If the thread is still alive, an ordinary exit could crash."""
        self._stopping.set()
        self.join(seconds)
