"""`decloak serve` under concurrent clients, one comment a request, against `decloak moderate`."""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from pathlib import Path

import aiohttp

from benchmarks.results import publish
from recipes.data import c2tu

ROWS = {"balanced": 512, "fast": 2000}


async def through_command(command: Process, texts: Sequence[str]) -> float:
    assert command.stdin and command.stdout
    started = time.perf_counter()
    command.stdin.write("".join(json.dumps({"text": text}) + "\n" for text in texts).encode())
    for text in texts:
        assert json.loads(await command.stdout.readline())["text"] == text
    return time.perf_counter() - started


async def through_server(url: str, texts: Sequence[str], clients: int, latencies: list[float]) -> float:
    waiting = iter(texts)

    async def client(session: aiohttp.ClientSession) -> None:
        for text in waiting:
            sent = time.perf_counter()
            async with session.post("/v1/moderate", json={"text": text}) as response:
                assert (await response.json())["text"] == text
            latencies.append(time.perf_counter() - sent)

    async with aiohttp.ClientSession(url, raise_for_status=True) as session:
        started = time.perf_counter()
        await asyncio.gather(*(client(session) for _ in range(clients)))
        return time.perf_counter() - started


async def address_of(server: Process) -> str:
    assert server.stderr
    async for line in server.stderr:
        if b'"listening"' in line:
            return json.loads(line)["url"]
        sys.stderr.buffer.write(line)
    raise SystemExit("the server did not start")


async def compare(texts: Sequence[str], profile: str, clients: int, rounds: int, database: str) -> list[str]:
    decloak, options = (sys.executable, "-m", "decloak"), ("--profile", profile, "--cache-size", "0")
    command = await asyncio.create_subprocess_exec(*decloak, "moderate", *options, stdin=PIPE, stdout=PIPE)
    server = await asyncio.create_subprocess_exec(
        *decloak, "serve", "--port", "0", "--database", database, *options, stderr=PIPE
    )
    try:
        url = await address_of(server)
        await through_command(command, texts[:32])
        await through_server(url, texts[:32], clients, [])
        latencies: list[float] = []
        alone: list[float] = []
        file_rates, http_rates = [], []
        for _ in range(rounds):  # in turns, so that other load on the machine falls on both
            file_rates.append(len(texts) / await through_command(command, texts))
            http_rates.append(len(texts) / await through_server(url, texts, clients, latencies))
        await through_server(url, texts[:64], 1, alone)
    finally:
        for process in (command, server):
            process.terminate()
            await process.wait()
    file_rate, http_rate = statistics.median(file_rates), statistics.median(http_rates)
    shares = [http / file for http, file in zip(http_rates, file_rates, strict=True)]
    return [
        f"`{profile}`",
        f"{len(texts):,}",
        f"{file_rate:,.1f}",
        f"{http_rate:,.1f}",
        f"{http_rate / file_rate:.0%} ({min(shares):.0%} to {max(shares):.0%})",
        *(f"{statistics.median(seconds) * 1000:,.0f} ms" for seconds in (latencies, alone)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", type=int, help="for each profile, in place of its usual number")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    texts = list(dict.fromkeys(c2tu(options.data, "ToxicloakCN", "key")))
    with tempfile.TemporaryDirectory() as folder:
        database = f"sqlite:///{folder}/review.sqlite3"
        rows = [
            asyncio.run(
                compare(texts[: options.rows or count], profile, options.clients, options.rounds, database)
            )
            for profile, count in ROWS.items()
        ]
    rates = ["`moderate`, a second", "`serve`, a second", "share, and by round"]
    delays = [f"median delay, {options.clients} clients", "one client"]
    publish("serving", ["profile", "rows", *rates, *delays], rows)


if __name__ == "__main__":
    main()
