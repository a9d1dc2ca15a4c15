"""What the default policy does to each kind of comment: `python -m benchmarks.policy --data DIR`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from benchmarks.results import publish
from decloak import Moderator
from pipeline.classifying.examples import Example
from recipes import labelled
from recipes.english import unlearned_talk


def _groups(data: Path) -> dict[str, Sequence[Example]]:
    groups: dict[str, Sequence[Example]] = {
        "everyday Chinese comments": labelled.harmless(data),
        "harmless English talk-page comments": unlearned_talk(data),
        "ChineseHarm, abusive": labelled.chineseharm(data),
    }
    for name, examples in ("COLD test", labelled.cold(data, "test")), ("Surge", labelled.surge(data)):
        groups[f"{name}, toxic"] = [each for each in examples if each.label != "normal"]
        groups[f"{name}, not toxic"] = [each for each in examples if each.label == "normal"]
    return groups


def main(data: Annotated[Path, typer.Option()]) -> None:
    moderator, rows = Moderator(), []
    for name, examples in _groups(data).items():
        actions = [each.action for each in moderator.moderate([each.text for each in examples])]
        shares = (mean(each == action for each in actions) for action in ("block", "review", "allow"))
        rows.append([name, f"{len(actions):,}", *(f"{share:.2%}" for share in shares)])
    publish("policy", ["", "rows", "blocked", "reviewed", "allowed"], rows)


if __name__ == "__main__":
    typer.run(main)
