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

from recipes.data import c2tu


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


async def compare(texts: Sequence[str], profile: str, clients: int, rounds: int, database: str) -> None:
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
    print(f"{profile}: moderate {file_rate:.1f}/s, serve {http_rate:.1f}/s: {http_rate / file_rate:.0%}")
    print("  by round:", *(f"{http / file:.0%}" for http, file in zip(http_rates, file_rates, strict=True)))
    for name, seconds in ((f"{clients} clients", latencies), ("1 client", alone)):
        cuts = statistics.quantiles(seconds, n=20)
        print(f"  latency with {name}: median {cuts[9] * 1000:.0f} ms, p95 {cuts[18] * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--profile", default="balanced")
    parser.add_argument("--rows", type=int, default=512)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    texts = list(dict.fromkeys(c2tu(options.data, "ToxicloakCN", "key")))[: options.rows]
    with tempfile.TemporaryDirectory() as folder:
        database = f"sqlite:///{folder}/review.sqlite3"
        asyncio.run(compare(texts, options.profile, options.clients, options.rounds, database))


if __name__ == "__main__":
    main()
