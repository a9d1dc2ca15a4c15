"""Thresholds from COLD's dev rows, and what a policy does to its test rows and to everyday comments."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from decloak import Moderator, Verdict
from pipeline.policy import abuse_score, load_policy
from pipeline.training.thresholds import precision_recall, suggest
from pipeline.versions import fingerprint
from recipes.labelled import cold, harmless


def verdicts_for(moderator: Moderator, texts: Sequence[str], cache: Path | None) -> list[Verdict]:
    """Kept in `cache` as they come, so that a run resumes and another policy needs no model time."""
    if cache is None:
        return moderator.moderate(texts)
    versions = moderator.moderate(["你好"])[0].versions | {"policy": ""}
    cache.mkdir(parents=True, exist_ok=True)
    found: list[Verdict] = []
    for start in range(0, len(texts), 500):
        piece = texts[start : start + 500]
        file = cache / f"{fingerprint(versions)}-{fingerprint(*piece)}.jsonl"
        if not file.exists():
            file.write_bytes(b"\n".join(verdict.to_json() for verdict in moderator.moderate(piece)))
        found += map(Verdict.from_json, file.read_bytes().splitlines())
    return found


def print_thresholds(toxic: Sequence[bool], verdicts: Sequence[Verdict]) -> None:
    curve = precision_recall(toxic, [abuse_score(each.scores) if each.scores else 0 for each in verdicts])
    for precision in (0.90, 0.92, 0.94, 0.96):
        print(f"  precision {precision:.0%}: {suggest(curve, precision)}")
    for recall in (0.30, 0.35, 0.85, 0.90, 0.95):
        print(f"  recall {recall:.0%}: {[point for point in curve if point.recall >= recall][-1]}")


def share(part: Sequence[bool]) -> str:
    return f"{sum(part) / max(len(part), 1):.2%} ({sum(part)}/{len(part)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--profile", default="balanced")
    parser.add_argument("--policy", type=Path)
    parser.add_argument("--sets", nargs="+", choices=["dev", "test", "everyday"])
    parser.add_argument("--cache", type=Path, help="a folder to keep verdicts in")
    parser.add_argument("--rows", type=int, help="take only the first rows of each set")
    options = parser.parse_args()
    moderator, policy = Moderator(profile=options.profile), load_policy(options.policy)

    for name in options.sets or ["dev", "test", "everyday"]:
        examples = harmless(options.data) if name == "everyday" else cold(options.data, name)
        examples = examples[: options.rows]
        verdicts = verdicts_for(moderator, [example.text for example in examples], options.cache)
        toxic = [example.votes != ("normal",) for example in examples]
        actions = [policy.decide(each, each.label, each.scores, each.domain)[0] for each in verdicts]
        rows = list(zip(toxic, actions, strict=True))
        print(name, verdicts[0].versions | {"policy": policy.version})
        if name == "dev":
            print_thresholds(toxic, verdicts)
        if any(toxic):
            print("  blocked rows that are toxic:", share([bad for bad, action in rows if action == "block"]))
        for kind, own in (("toxic", True), ("harmless", False)):
            if taken := [action for bad, action in rows if bad == own]:
                print(f"  {kind} rows blocked:", share([action == "block" for action in taken]))
                print(f"  {kind} rows blocked or reviewed:", share([action != "allow" for action in taken]))


if __name__ == "__main__":
    main()
