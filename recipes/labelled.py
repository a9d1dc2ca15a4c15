"""The public labelled sets as Tad's examples."""

import html
import json
from pathlib import Path
from typing import Any

import regex

from pipeline.classifying.examples import TOXIC, Example
from recipes.data import everyday, table

_HATEXPLAIN_LABELS = {"normal": "normal", "offensive": "offensive", "hatespeech": "hate"}
_HATEXPLAIN_DOMAINS = {
    "race": "African Arab Asian Caucasian Hispanic Indian Indigenous Minority Refugee",
    "gender": "Men Women",
    "religion": "Buddhism Christian Hindu Islam Jewish Nonreligious",
    "sexuality": "Asexual Bisexual Heterosexual Homosexual",
    "disability": "Disability",
}
_PLACEHOLDER = regex.compile(r"<\w+>")
_TWEET_FURNITURE = regex.compile(r"\bRT\b|@\w+:?|https?://\S+|^[!\"\s]+")


def _toxic_or_not(label: str) -> tuple[str]:
    return (TOXIC if label == "1" else "normal",)


def cold(data: Path, split: str) -> list[Example]:
    rows = table(data / ("train" if split == "train" else "measure") / "cold" / f"{split}.csv")
    return [Example(row["TEXT"], _toxic_or_not(row["label"]), row["topic"]) for row in rows]


def swsr(data: Path) -> list[Example]:
    """Sexism against a group is hate, and against one person offensive."""
    labels = {"": "normal", "I": "offensive", "G": "hate"}
    rows = table(data / "train/swsr/SexComment.csv")
    return [Example(row["comment_text"], (labels[row["target"]],), "gender") for row in rows]


def toxicn(data: Path, split: str) -> list[Example]:
    labels = "normal", "offensive", "hate"
    return [
        Example(row["content"], (labels[row["toxic_type"]],), row["topic"].replace("lgbt", "sexuality"))
        for row in json.loads((data / f"measure/toxicn/{split}.json").read_bytes())
    ]


def harmless(data: Path) -> list[Example]:
    return [Example(text, ("normal",)) for text in everyday(data)]


def hatecheck(data: Path, language: str, functionalities: str = "") -> list[Example]:
    """The cases whose functionality starts so. `normal` here only means that a case is not hate."""
    return [
        Example(row["test_case"].strip(), ("hate" if row["label_gold"] == "hateful" else "normal",))
        for row in table(data / f"measure/hatecheck/{language}.csv")
        if row["functionality"].startswith(functionalities)
    ]


def hatexplain_posts(data: Path) -> dict[str, dict[str, Any]]:
    return json.loads((data / "train/hatexplain/dataset.json").read_bytes())


def hatexplain_targets(post: dict[str, Any]) -> set[str]:
    union = post.get("target_union") or [each for vote in post["annotators"] for each in vote["target"]]
    return set(union) - {"None", "Other"}


def hatexplain_example(post: dict[str, Any], domain: str | None) -> Example:
    text = " ".join(_PLACEHOLDER.sub("", " ".join(post["post_tokens"])).split())
    return Example(text, tuple(_HATEXPLAIN_LABELS[vote["label"]] for vote in post["annotators"]), domain)


def _sole_domain(targets: set[str]) -> str | None:
    domains = [domain for domain, groups in _HATEXPLAIN_DOMAINS.items() if targets & set(groups.split())]
    return None if len(domains) > 1 else domains[0] if domains else "general"


def hatexplain(data: Path, split: str) -> list[Example]:
    posts = hatexplain_posts(data)
    chosen = json.loads((data / "train/hatexplain/post_id_divisions.json").read_bytes())[split]
    return [hatexplain_example(posts[key], _sole_domain(hatexplain_targets(posts[key]))) for key in chosen]


def davidson(data: Path) -> list[Example]:
    columns = {"neither": "normal", "offensive_language": "offensive", "hate_speech": "hate"}
    return [
        Example(
            " ".join(_TWEET_FURNITURE.sub("", html.unescape(row["tweet"])).split()),
            tuple(label for column, label in columns.items() for _ in range(int(row[column]))),
        )
        for row in table(data / "train/davidson/labeled_data.csv")
    ]


def toxicloak(data: Path, part: str) -> list[Example]:
    """ToxiCloakCN, cloaked (`key`) or as first written (`base`)."""
    rows = json.loads((data / f"measure/c2tu/ToxicloakCN/Toxic_{part}.json").read_bytes())
    return [Example(row["text"], _toxic_or_not(str(row["label"]))) for row in rows]


def toxic_or_not(path: Path, column: str) -> list[Example]:
    return [Example(row["text"], _toxic_or_not(row[column])) for row in table(path)]


def pcr(data: Path) -> list[Example]:
    return toxic_or_not(data / "measure/pcr/pcr.csv", "label")


def surge(data: Path) -> list[Example]:
    return toxic_or_not(data / "measure/surge/rows.csv", "toxic")


def chineseharm(data: Path) -> list[Example]:
    return [Example(row["text"], (TOXIC,)) for row in table(data / "measure/chineseharm/rows.csv")]
