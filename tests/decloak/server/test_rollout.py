"""The steps of docs/rollout.md, with real processes on a real broker."""

import json
import signal
from contextlib import ExitStack
from itertools import count

from typer.testing import CliRunner

from decloak.cli import app
from decloak.settings import load_settings
from pipeline.stages import Stages
from tests.support.checkpoints import always, point, stamp
from tests.support.outside import WorkerProcess, wait_for

TEXT = "今天天气不错"


def test_a_model_is_tried_in_the_shadow_rolled_out_and_rolled_back_with_no_restart(
    kafka, kafka_prefix, serve, client, tmp_path
):
    old, new = always("normal", tmp_path / "models/old"), always("hate", tmp_path / "models/new")
    (always("offensive", broken := tmp_path / "broken") / "compact.safetensors").write_bytes(b"")
    link, ids = point(tmp_path / "live", old), map(str, count())
    stream = ["--broker", kafka.address, "--prefix", kafka_prefix]
    kafka.create(kafka_prefix, 1)

    def streamed(topic="labeled", id=None):
        if id is None:
            kafka.send(kafka_prefix, [{"id": (id := next(ids)), "text": TEXT}])
        return wait_for(lambda: [v for v in kafka.values(f"{kafka_prefix}.{topic}") if v["id"] == id])[0]

    def labels():
        return streamed()["label"], api.post("/v1/moderate", json={"text": TEXT}).json()["label"]

    with ExitStack() as stack:
        workers = {}
        for name, own in ("live", ["--model", link]), ("shadow", ["--model", new, "--shadow", "next"]):
            options = [*stream, "--profile", "fast", "--partitions", "1", *map(str, own)]
            workers[name] = WorkerProcess(tmp_path / f"{name}.log", *options)
            stack.callback(workers[name].process.kill)
        stages = Stages(load_settings(profile="fast", model=[link]))
        api = client(serve(stages, broker=kafka.address, prefix=kafka_prefix, partitions=1))
        for worker in workers.values():
            worker.event("ready")

        assert labels() == ("normal", "normal") and streamed("shadow.next", "0")["label"] == "hate"
        assert workers["shadow"].end(signal.SIGTERM) == 0
        (change,) = wait_for(lambda: api.get("/v1/shadows/next").json().get("changes"))
        api.post("/v1/decisions", json={"item": change["item"], "action": "block"}).raise_for_status()
        wait_for(lambda: kafka.values(f"{kafka_prefix}.decisions"))
        report = json.loads(
            CliRunner().invoke(app, ["replay", *stream, "--compare", "--shadow", "next"]).stdout
        )
        assert (report["changed"], report["right"]["after"]) == (1, 1)

        point(link, new)
        assert f"zh={workers['live'].event('model replaced')['new']}" == stamp(new)
        wait_for(lambda: labels() == ("hate", "hate"))
        listed = CliRunner().invoke(app, ["models", str(tmp_path / "models")]).stdout.splitlines()
        folders = dict(line.split("\t") for line in listed)
        assert folders[streamed()["versions"]["checkpoint"].split()[-1]] == str(new)

        point(link, broken)
        refusal = workers["live"].event("edit refused; the last good version stays in use")
        assert "compact.safetensors is damaged" in refusal["error"] and labels() == ("hate", "hate")

        point(link, old)
        wait_for(lambda: labels() == ("normal", "normal"))
        assert workers["live"].end(signal.SIGTERM) == 0
    assert [each["id"] for each in kafka.values(f"{kafka_prefix}.labeled")] == [
        *map(str, range(int(next(ids))))
    ]
