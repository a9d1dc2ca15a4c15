"""Write `written/` with the released code. It needs a broker's runtime, and no download.

git worktree add ../release 9d55511
PYTHONPATH=../release python tests/released/write.py
"""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

import torch
import views
from confluent_kafka import Consumer, Producer
from confluent_kafka.admin import AdminClient, NewTopic
from pipeline.tad.checkpoint import Checkpoint
from pipeline.tad.passages import Mark, Passage
from transformers import BertConfig, BertModel, BertTokenizer
from views import GIVEN, WRITTEN

from agents.broker import local_broker
from agents.replay import checkpoint
from decloak.cli import app
from decloak.feedback import Feedback, Rewrite
from decloak.server.app import build_app
from decloak.settings import load_settings
from pipeline.stages import Stages

DECLOAK = [sys.executable, "-m", "decloak"]
REPLAY = ["--profile", "fast", "--since", "2h", "--to-topic", "again", "--compare", "--policy", "policy.toml"]
COMMENTS = ["你就是个辣鸡", "今天天气真好", "you are an 1d10t", "Привет всем"]
PASSAGES = [("欢迎南方人", []), ("男人都该滚出去", []), ("你这个垃圾", [(3, 5, 1, 2)]), ("没见过的字", [])]


def save(name, value):
    (WRITTEN / name).write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def write_model():
    """Trained over a one-layer encoder with random weights, which goes into the archive with it."""
    characters = sorted(set(Path("labelled.csv").read_text(encoding="utf-8")) - {"\n"})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained("encoder")
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained("encoder")
    subprocess.run([*DECLOAK, "train", "recipe.toml", "--output", "model"], check=True)
    archived = Path("archived")
    for name in "model", "encoder":
        shutil.copytree(name, archived / name)
    shutil.make_archive(str(WRITTEN / "checkpoint"), "zip", archived)

    passages = [Passage(text, tuple(Mark(*mark) for mark in marks)) for text, marks in PASSAGES]
    answers = {"passages": PASSAGES}
    for name, compact_only in ("compact", True), ("whole", False):
        model = Checkpoint(Path("model")).load(torch.device("cpu"), compact_only=compact_only)
        answers[name] = model.assess(passages)
    save("checkpoint-answers.json", answers | {"version": model.version, "rehearsed": len(model.rehearsal)})


def read(broker, topic, count):
    consumer = Consumer({"bootstrap.servers": broker, "group.id": topic, "auto.offset.reset": "earliest"})
    consumer.subscribe([topic])
    messages = consumer.consume(count, timeout=300)
    consumer.close()
    assert len(messages) == count
    return messages


def write_records(broker):
    admin = AdminClient({"bootstrap.servers": broker})
    admin.create_topics([NewTopic("comments", 1)])["comments"].result()
    producer = Producer({"bootstrap.servers": broker})
    producer.produce("comments", b"not json", key=b"bad")
    for number, text in enumerate(COMMENTS * 80):
        producer.produce("comments", json.dumps({"id": number, "text": text, "thread": {"id": 7}}))
    producer.flush()
    with subprocess.Popen([*DECLOAK, "run", "--broker", broker, "--profile", "fast"]) as worker:
        try:
            subprocess.run(
                [*DECLOAK, "watch", "--broker", broker, "--from-start", "--count", "320"],
                check=True,
                stdout=subprocess.DEVNULL,
            )
        finally:
            worker.terminate()
    for topic in "candidates", "unveiled", "labeled":
        values = (each.value() + b"\n" for each in read(broker, f"comments.{topic}", len(COMMENTS)))
        (WRITTEN / f"{topic}.jsonl").write_bytes(b"".join(values))
    feedback = Feedback(id="0", text=COMMENTS[0], label="normal", rejected=(Rewrite(4, 6, "垃圾"),))
    (WRITTEN / "feedback.jsonl").write_bytes(feedback.to_json() + b"\n")

    (letter,) = read(broker, "comments.dead", 1)
    listed = subprocess.check_output([*DECLOAK, "dead", "list", "--broker", broker])
    headers = {name: value.decode() for name, value in letter.headers()}
    save("dead-letter.json", {"headers": headers, "listed": json.loads(listed)})


def write_interrupted_replay(broker):
    save_progress = checkpoint.save_progress

    def interrupt_after_a_batch(path, progress):
        save_progress(path, progress)
        if progress.done:
            raise KeyboardInterrupt

    command = ["replay", "--broker", broker, *REPLAY, "--checkpoint", "replay.json"]
    with patch.object(checkpoint, "save_progress", interrupt_after_a_batch):
        app(command, standalone_mode=False)
    shutil.copy("replay.json", WRITTEN)
    save("replay-command.json", command)


def main():
    settings = load_settings()
    lines = views.interface(build_app(settings, Stages(settings)))
    (WRITTEN / "interface.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")
    for view in views.lexicon, views.policy, views.settings:
        save(f"{view.__name__}.json", view())
    with tempfile.TemporaryDirectory() as folder, chdir(shutil.copytree(GIVEN, folder, dirs_exist_ok=True)):
        write_model()
        with local_broker() as broker, patch.dict("os.environ", DECLOAK_PARTITIONS="1"):
            write_records(broker.address)
            write_interrupted_replay(broker.address)


if __name__ == "__main__":
    main()
