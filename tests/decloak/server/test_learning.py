"""The commands of docs/learning.md, typed into one shell on a real broker. Moderators act through the API."""

import json
import os
import re
import shlex
import signal
import subprocess
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest

from decloak.review.items import item_key
from pipeline.records import Verdict
from tests.support import slang
from tests.support.checkpoints import stamp
from tests.support.outside import DECLOAK, wait_for

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
DISGUISE = "犬荚"
INSULT = "青瓷茶壶盖"  # one that only this site knows


class Reader:
    """Types the page's blocks in turn. What they log, also from the background, goes to one file."""

    def __init__(self, folder, broker, **settings):
        page = (ROOT / "docs/learning.md").read_text(encoding="utf-8").replace("localhost:9092", broker)
        self.blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
        (command := folder / "decloak").write_text(f'#!/bin/sh\nexec {shlex.join(DECLOAK)} "$@"\n')
        command.chmod(0o755)
        env = {f"DECLOAK_{name.upper()}": str(value) for name, value in settings.items()}
        env |= {
            "PATH": f"{folder}:{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT),
            "XDG_STATE_HOME": str(folder),
        }
        self._output, self._log = folder / "stdout", folder / "stderr"
        with self._output.open("ab") as output, self._log.open("ab") as log:
            self._shell = subprocess.Popen(
                ["bash", "-e"],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=log,
                cwd=folder,
                env=os.environ | env,
                start_new_session=True,
            )

    def type_next(self, expected):
        """What the block printed."""
        block = self.blocks.pop(0)
        assert expected in block
        self._output.write_bytes(b"")
        self._shell.stdin.write(f"{block}echo finished\n".encode())
        self._shell.stdin.flush()
        wait_for(lambda: self._shell.poll() is not None or self._printed().endswith("finished\n"), 900)
        assert self._shell.poll() is None, self._log.read_text(encoding="utf-8")
        return self._printed().removesuffix("finished\n")

    def _printed(self):
        return self._output.read_text(encoding="utf-8", errors="replace")

    def event(self, name, times=1):
        def logged():
            lines = self._log.read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
            return [line for line in lines if f'"event": "{name}"' in line and line.endswith("\n")][
                times - 1 :
            ]

        return json.loads(wait_for(logged)[0])

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()


@pytest.fixture
def reader(kafka, kafka_prefix, tmp_path):
    kafka.create(kafka_prefix, 1)
    small = {"profile": "fast", "threads": 1, "partitions": 1, "port": 0, "keep_allowed": 1}
    with closing(Reader(tmp_path, kafka.address, prefix=kafka_prefix, **small)) as opened:
        yield opened


def test_a_week_of_traffic_becomes_words_and_a_model_that_is_tried_and_rolled_out(
    reader, kafka, kafka_prefix, client, tmp_path
):
    ids = map(str, count())

    def streamed(*texts):
        sent = [{"id": next(ids), "text": text} for text in texts]
        kafka.send(kafka_prefix, sent)
        wait_for(lambda: api.get(f"/v1/comments/{sent[-1]['id']}").is_success, pause=0.5)
        return kafka.values(f"{kafka_prefix}.labeled")[-len(sent) :]

    def block(item):
        api.post(
            "/v1/decisions", json={"item": item, "action": "block", "label": "offensive"}
        ).raise_for_status()

    def labels(text):
        return streamed(text)[0]["label"], api.post("/v1/moderate", json={"text": text}).json()["label"]

    reader.type_next("decloak serve")
    api = client(reader.event("listening")["url"])
    insults = [f"{who}是{INSULT}" for who in ["你", "楼主", "他", "这人", "她", "对面", "楼上", "你们"]]
    for verdict in streamed(*slang.comments(), *insults)[-len(insults) :]:
        block(item_key(Verdict.from_json(json.dumps(verdict))))
    disguised, unseen = f"祝你{DISGUISE}都倒霉", f"主播是{INSULT}"
    assert streamed(disguised)[0]["unveiled"] == disguised

    reader.type_next("decloak discover")
    (proposal,) = [
        each for each in api.get("/v1/proposals").json()["proposals"] if each["surface"] == DISGUISE
    ]
    api.post(f"/v1/proposals/{proposal['proposal']}", json={"state": "accepted"}).raise_for_status()
    wait_for(lambda: streamed(disguised)[0]["unveiled"] == "祝你全家都倒霉", pause=0.5)

    report = json.loads(reader.type_next("decloak adapt"))
    assert report["written"] and "unlabelled comments" in {each["kind"] for each in report["models"]["zh"]}

    reader.type_next("decloak run --shadow")
    reader.event("ready", times=2)
    assert labels(unseen) == ("normal", "normal")
    (change,) = wait_for(lambda: api.get("/v1/shadows/week1?max_age=0").json().get("changes"), pause=0.5)
    block(change["item"])
    wait_for(lambda: len(kafka.values(f"{kafka_prefix}.decisions")) > len(insults))
    comparison = json.loads(reader.type_next("decloak replay --compare"))
    assert (comparison["changed"], comparison["right"]["after"]) == (1, 1)
    assert unseen in (tmp_path / "changes.csv").read_text(encoding="utf-8")

    listed = [line.split("\t")[0] for line in reader.type_next("ln -sfn models/week1").splitlines()]
    reader.event("model replaced", times=2)
    assert labels(unseen) == ("offensive", "offensive")
    assert set(streamed(unseen)[0]["versions"]["checkpoint"].split()) == set(listed)
    assert stamp(tmp_path / "models/shipped") not in listed

    reader.type_next("ln -sfn models/shipped")
    wait_for(lambda: labels(unseen) == ("normal", "normal"), pause=0.5)
    assert reader.blocks == []
