import signal

import pytest

from tests.agents.support import comments
from tests.support.checkpoints import always, stamp
from tests.support.outside import STAGES, WorkerProcess, wait_for


@pytest.mark.parametrize(("delivery", "group"), [("at-least-once", None), ("exactly-once", "site")])
def test_a_shadow_run_touches_no_live_topic_or_group(decloak, kafka, prefix, tmp_path, delivery, group):
    kafka.send(prefix, [*comments(5), b"{"])
    model, shadow = always("hate", tmp_path / "model"), f"{prefix}.shadow.next"
    options = ["--shadow", "next", "--model", str(model), "--delivery", delivery, "--partitions", "1"]
    options += ["--group", f"{prefix}.{group}"] if group else []
    worker = WorkerProcess(tmp_path / "log", *options, env=decloak.env)
    try:
        worker.event("ready")
        wait_for(lambda: len(kafka.values(shadow)) == 5)
        assert worker.end(signal.SIGTERM) == 0
    finally:
        worker.process.kill()

    for verdict in kafka.values(shadow):
        assert (verdict["label"], verdict["source"]["topic"]) == ("hate", prefix)
        assert stamp(model) in verdict["versions"]["checkpoint"]
    assert [each.value() for each in kafka.read(f"{shadow}.dead")] == [b"{"]
    topics = {name for name in kafka.admin.list_topics(timeout=60).topics if name.startswith(prefix)}
    assert topics == {prefix, shadow, *(f"{shadow}.{end}" for end in ("candidates", "unveiled", "dead"))}
    groups = {each.group_id for each in kafka.admin.list_consumer_groups().result().valid}
    own = f"{prefix}.{group}.shadow.next" if group else f"decloak.{shadow}"
    assert {name for name in groups if prefix in name} == {f"{own}.{stage}" for stage in STAGES}
    watched = decloak("watch", "--shadow", "next", "--from-start", "--count", 5)
    assert len(watched.stdout.splitlines()) == 5


@pytest.mark.parametrize("name", ["", "a.dead", "新", "x" * 31, "a\n"])
def test_a_name_that_is_no_shadows_starts_nothing(decloak, name):
    result = decloak("run", "--shadow", name)
    assert result.exit_code == 2 and "shadow's name" in result.stderr
