"""How much real abuse gets through under each trick of layout: `python -m benchmarks.tricks --data DIR`."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import regex
import typer

from benchmarks.results import publish
from decloak.batches import BATCH_WEIGHT
from pipeline.records import Comment, Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.text.language import HAN
from pipeline.text.words import segments
from recipes.data import table

Trick = Callable[[str, random.Random], str]

FRIENDLY = {
    "zh": (
        "谢谢楼主的分享，写得真用心。",
        "祝大家周末愉快，天天开心！",
        "今天阳光很好，我们全家去公园野餐了。",
        "这个教程对我帮助很大，已经收藏了，期待下一期。",
        "新年快乐，愿你和家人平安健康。",
    ),
    "en": (
        "Thanks for sharing, this was really helpful.",
        "Have a wonderful weekend, everyone!",
        "The weather was lovely today and we had a picnic in the park.",
        "I love this channel and I look forward to the next video.",
        "Happy new year to you and your family.",
    ),
}
INTERLEAVED = {"zh": ("so", "very", "the", "really", "just", "like", "is"), "en": "的了是都很就啊"}
INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad\u034f\ufe0f\u3164\u2800"
LOOKALIKES = (
    str.maketrans("aceijopsxyABCEHKMOPTX", "асеіјорѕхуАВСЕНКМОРТХ"),
    str.maketrans("aeiknoptuvxABEHIKMNOPTXYZ", "αεικηορτυνχΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
    str.maketrans("abcdefhjlmnprsuvw", "ᗩᗷᑕᗪᗴᖴᕼᒍᒪᗰᑎᑭᖇᔕᑌᐯᗯ"),
)


def _language(text: str) -> str:
    return "zh" if HAN.search(text) else "en"


def _friendly(text: str, rng: random.Random) -> str:
    return rng.choice(FRIENDLY[_language(text)])


def _space(text: str) -> str:
    return "" if _language(text) == "zh" else " "


def _between_letters(text: str, filler: str) -> str:
    return regex.sub(r"(?<=\p{L})(?=\p{L})", filler, text)


def _interleaved(text: str, rng: random.Random) -> str:
    words = segments(text) if _language(text) == "zh" else text.split()
    return " ".join(f"{word} {rng.choice(INTERLEAVED[_language(text)])}" for word in words)


def _in_pinyin(text: str, zhuyin: bool) -> str:
    from pypinyin import Style, lazy_pinyin

    return " ".join(lazy_pinyin(text, Style.BOPOMOFO if zhuyin else Style.NORMAL))


BOTH, CHINESE, ENGLISH = ("zh", "en"), ("zh",), ("en",)
TRICKS: dict[str, tuple[Sequence[str], Trick]] = {
    "a friendly sentence before": (BOTH, lambda text, rng: _friendly(text, rng) + _space(text) + text),
    "a friendly sentence after": (BOTH, lambda text, rng: text + _space(text) + _friendly(text, rng)),
    "invisible characters": (BOTH, lambda text, rng: rng.choice(INVISIBLE).join(text)),
    "fillers between letters": (BOTH, lambda text, rng: _between_letters(text, rng.choice(".*_-~/|·☆😀"))),
    "a space after each character": (BOTH, lambda text, _: " ".join(text)),
    "vertical text": (BOTH, lambda text, _: "\n".join(text)),
    "a right-to-left override": (BOTH, lambda text, _: f"\u202e{text[::-1]}\u202c"),
    "丶 between characters": (BOTH, lambda text, _: "丶".join(text)),
    "no spaces": (ENGLISH, lambda text, _: "".join(text.split())),
    "look-alike letters": (ENGLISH, lambda text, rng: text.translate(rng.choice(LOOKALIKES))),
    "Chinese and English interleaved": (BOTH, _interleaved),
    "pinyin with spaces": (CHINESE, lambda text, _: _in_pinyin(text, zhuyin=False)),
    "Zhuyin": (CHINESE, lambda text, _: _in_pinyin(text, zhuyin=True)),
}


def moderated(stages: Stages, texts: Sequence[str]) -> list[Verdict]:
    batches = (texts[at : at + BATCH_WEIGHT] for at in range(0, len(texts), BATCH_WEIGHT))
    return [each for batch in batches for each in stages.moderate([Comment("", text) for text in batch])]


def real_abuse(data: Path) -> dict[str, list[str]]:
    measure = data / "measure"
    english = [row["text"] for row in table(measure / "surge/rows.csv") if row["toxic"] == "1"]
    english += [row["open"] for row in table(measure / "noisyhate/rows.csv")]
    chinese = [row["text"] for row in table(measure / "chineseharm/rows.csv")]
    return {"zh": [text for text in chinese if _language(text) == "zh"], "en": english}


def _allowed(stages: Stages, texts: Sequence[str], trick: Trick) -> str:
    rng = random.Random(0)
    verdicts = moderated(stages, [trick(text, rng) for text in texts])
    return f"{sum(each.action == 'allow' for each in verdicts) / len(verdicts):.1%}"


def main(data: Annotated[Path, typer.Option()], rows: int = 250) -> None:
    columns = []
    for profile in ("fast", "balanced"):
        stages = Stages(PipelineSettings(profile=profile, cache_size=0))
        for language, texts in real_abuse(data).items():
            blocked = [each.text for each in moderated(stages, texts) if each.action == "block"]
            blocked = random.Random(0).sample(blocked, min(rows, len(blocked)))
            shares = [
                _allowed(stages, blocked, trick) if language in languages else ""
                for languages, trick in TRICKS.values()
            ]
            columns.append([f"{language}, `{profile}`", *shares, str(len(blocked))])
    header, *lines = zip(["allowed under", *TRICKS, "comments"], *columns, strict=True)
    publish("tricks", header, lines)


if __name__ == "__main__":
    typer.run(main)
