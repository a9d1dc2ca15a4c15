"""Speed against a release: `python -m benchmarks.speed --data DIR --release CHECKOUT`."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Annotated

import psutil
import typer

from benchmarks.results import ROOT, publish
from benchmarks.speed import contender
from benchmarks.traffic import real_traffic
from decloak.batches import BATCH_WEIGHT
from pipeline.runtime.hub import PINNED

FIRST_COMMENT = "你就是个辣鸡"
FULL, SINGLE = BATCH_WEIGHT, 1
# Comments a round, for each size of batch. The slower a classifier, the fewer.
SAMPLES = {
    "fast": {FULL: 4 * FULL, SINGLE: 256},
    "balanced": {FULL: 2 * FULL, SINGLE: 96},
    contender.PLAIN: {FULL: 64, SINGLE: 8},
}
ROUND = 4 * FULL + 256


@dataclass
class Entrant:
    kind: str  # a profile, or the plain classifier
    checkout: Path
    rates: dict[int, list[float]] = field(default_factory=lambda: {FULL: [], SINGLE: []})
    starts: list[float] = field(default_factory=list)
    megabytes: float = 0.0

    def _started(self, *arguments: str) -> "subprocess.Popen[str]":
        # An installed package has its bytecode, so each checkout may keep its own.
        ours = {"PYTHONPATH": str(self.checkout), "OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
        return subprocess.Popen(
            [sys.executable, "-P", *arguments],
            env=os.environ | ours,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def process(self) -> "subprocess.Popen[str]":
        return self._started(contender.__file__, self.kind, PINNED[contender.PLAIN_MODEL])

    def _ask(self, process: "subprocess.Popen[str]", texts: list[str], size: int) -> float:
        assert process.stdin and process.stdout
        batches = [texts[at : at + size] for at in range(0, len(texts), size)]
        print(json.dumps(batches), file=process.stdin, flush=True)
        if not (answer := process.stdout.readline()):
            raise SystemExit(f"{self.kind} in {self.checkout} stopped")
        seconds, self.megabytes = json.loads(answer)
        return seconds

    def take_turn(self, process: "subprocess.Popen[str]", texts: list[str], counted: bool) -> None:
        for size, count in SAMPLES[self.kind].items():
            seconds = self._ask(process, texts[:count] if size == FULL else texts[-count:], size)
            if counted:
                self.rates[size].append(count / seconds)

    def time_start(self) -> None:
        if self.kind == contender.PLAIN:
            with self.process() as process:
                assert process.stdin and process.stdout
                print(json.dumps([[FIRST_COMMENT]]), file=process.stdin, flush=True)
                self._first_line(process)
        else:
            options = "--profile", self.kind, "--device", "cpu", "--threads", "1"
            with self._started("-m", "decloak", "moderate", "--text", FIRST_COMMENT, *options) as process:
                self._first_line(process)

    def _first_line(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdout
        if not process.stdout.readline():
            raise SystemExit(f"{self.kind} in {self.checkout} gave no verdict")
        self.starts.append(
            sum(psutil.Process(process.pid).cpu_times()[:4])
        )  # the clock would count other load

    def figures(self) -> list[float]:
        """Medians, since a table that only a rare comment needs loads in one of the rounds."""
        return [*map(median, (self.rates[FULL], self.rates[SINGLE], self.starts)), self.megabytes]


def _race(entrants: list[Entrant], texts: list[str], rounds: int, starts: int) -> None:
    """All take turns, so that the machine's drift falls on each. The first round fills caches and tables."""
    processes = [entrant.process() for entrant in entrants]
    try:
        for number in range(rounds + 1):
            for entrant, process in zip(entrants, processes, strict=True):
                entrant.take_turn(process, texts[number * ROUND : (number + 1) * ROUND], counted=number > 0)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    for _ in range(starts):
        for entrant in entrants:
            entrant.time_start()


def _cells(figures: list[float]) -> list[str]:
    full, single, start, megabytes = figures
    return [f"{full:,.0f}", f"{single:,.0f}", f"{start:.2f} s", f"{megabytes:,.0f} MB"]


def _ratios(ours: list[float], theirs: list[float]) -> list[str]:
    full, single, start, memory = (each / other for each, other in zip(ours, theirs, strict=True))
    rates = (f"{ratio:.1f}×" if ratio < 10 else f"{ratio:.0f}×" for ratio in (full, single))
    return [*rates, f"{1 / start:.1f}× sooner", f"{memory:.0%}"]


def main(
    data: Annotated[Path, typer.Option()],
    release: Annotated[Path, typer.Option(exists=True, help="A checkout to compare with.")],
    rounds: Annotated[int, typer.Option(min=1)] = 7,
    starts: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    texts = real_traffic(data)
    if len(texts) < (rounds + 1) * ROUND:
        raise typer.BadParameter(f"{len(texts):,} comments are too few for {rounds} rounds")
    pairs = {kind: (Entrant(kind, ROOT), Entrant(kind, release.resolve())) for kind in ("fast", "balanced")}
    plain = Entrant(contender.PLAIN, ROOT)
    _race([*(entrant for pair in pairs.values() for entrant in pair), plain], texts, rounds, starts)
    rows = []
    for profile, (ours, released) in pairs.items():
        rows += [
            [f"`{profile}`", *_cells(ours.figures())],
            [f"the release's `{profile}`", *_cells(released.figures())],
            ["against the release", *_ratios(ours.figures(), released.figures())],
            ["against plain `transformers`", *_ratios(ours.figures(), plain.figures())],
        ]
    rows.append(["plain `transformers`", *_cells(plain.figures())])
    header = [
        "",
        "comments a CPU second, in full batches",
        "one at a time",
        "CPU time to the first verdict",
        "peak memory",
    ]
    publish("speed", header, rows)


if __name__ == "__main__":
    typer.run(main)
