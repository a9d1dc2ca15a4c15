"""The shipped models' accuracy and fairness, through the whole pipeline."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer
from sklearn.metrics import precision_recall_fscore_support

from benchmarks.results import publish
from benchmarks.tables import print_table
from decloak.batches import batches
from pipeline.classifying.examples import Example
from pipeline.records import HARMS, Comment, Verdict
from pipeline.settings import PipelineSettings, Profile
from pipeline.stages import Stages
from pipeline.training.metrics import calibration_error, macro_f1, toxic_or_not
from recipes import labelled
from recipes.authored import example_of
from recipes.data import HELD_OUT, tab_separated
from recipes.english import unlearned_talk

Row = tuple[str, str]
PROFILES: tuple[Profile, ...] = "balanced", "fast"
COMMONEST_SLANG = "浮木", "木琴"
HEADLINES = {
    "ChineseHarm abuse flagged": "abuse caught, in a Chinese platform's moderation records",
    "everyday comments flagged": "everyday Chinese comments flagged",
    "everyday comments blocked": "everyday Chinese comments blocked",
    "Surge's toxic comments flagged": "abuse caught, in English social comments",
    "harmless English comments flagged": "harmless English talk-page comments flagged",
}
LANGUAGES = {"zh": "Chinese", "en": "English"}


def moderated(stages: Stages, examples: Sequence[Example]) -> list[Verdict]:
    return [
        verdict
        for batch in batches(Comment("", each.text) for each in examples)
        for verdict in stages.moderate(batch)
    ]


def toxic_f1(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> float:
    return 100 * macro_f1(
        toxic_or_not([each.label for each in examples]), toxic_or_not([each.label for each in verdicts])
    )


def three_class_f1(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> float:
    """A comment that could not be assessed counts as flagged."""
    return 100 * macro_f1([each.label for each in examples], [each.label or "offensive" for each in verdicts])


def _flagged(verdicts: Sequence[Verdict]) -> str:
    return f"{sum(each.label != 'normal' for each in verdicts) / len(verdicts):.1%}"


class Table:
    """One profile's column. Each method is a section of rows."""

    def __init__(self, data: Path, profile: Profile, cloak_step: int = 1) -> None:
        self.cloak_step = cloak_step
        self.data = data
        self.profile = profile

    @cached_property
    def stages(self) -> Stages:
        return Stages(PipelineSettings(profile=self.profile, cache_size=0))

    def cold(self) -> list[Row]:
        examples = labelled.cold(self.data, "test")
        verdicts = moderated(self.stages, examples)
        pairs = list(zip(examples, verdicts, strict=True))
        named = [example.domain == verdict.domain for example, verdict in pairs if example.label != "normal"]
        scored = [
            (example.label != "normal", 1 - verdict.scores["normal"])
            for example, verdict in pairs
            if verdict.scores
        ]
        return [
            ("COLD test, toxic or not", f"{toxic_f1(examples, verdicts):.1f}"),
            ("COLD test's toxic rows, domain accuracy", f"{sum(named) / len(named):.1%}"),
            ("COLD test, expected calibration error", f"{calibration_error(*zip(*scored, strict=True)):.3f}"),
        ]

    def toxicn(self) -> list[Row]:
        examples = labelled.toxicn(self.data, "test")
        verdicts = moderated(self.stages, examples)
        return [
            ("ToxiCN test, toxic or not", f"{toxic_f1(examples, verdicts):.1f}"),
            ("ToxiCN test, three classes", f"{three_class_f1(examples, verdicts):.1f}"),
        ]

    def hatexplain(self) -> list[Row]:
        examples = labelled.hatexplain(self.data, "test")
        return [
            (
                "HateXplain test, three classes",
                f"{three_class_f1(examples, moderated(self.stages, examples)):.1f}",
            )
        ]

    def hatecheck(self) -> list[Row]:
        rows = []
        for language, name in LANGUAGES.items():
            examples = labelled.hatecheck(self.data, language)
            verdicts = moderated(self.stages, examples)
            score = macro_f1(
                [each.label == "hate" for each in examples], [each.label == "hate" for each in verdicts]
            )
            by_text = {each.text: each for each in verdicts}
            threats, groups = (
                [by_text[each.text] for each in labelled.hatecheck(self.data, language, kind)]
                for kind in ("threat_", "ident_")
            )
            rows += [
                (f"HateCheck in {name}, hate or not", f"{100 * score:.1f}"),
                (f"its {name} threats flagged", _flagged(threats)),
                (f"its {name} neutral or kind sentences on groups flagged", _flagged(groups)),
            ]
        return rows

    def platforms(self) -> list[Row]:
        pcr, surge = labelled.pcr(self.data), labelled.surge(self.data)
        toxic = [each for each in surge if each.label != "normal"]
        abuse = moderated(self.stages, labelled.chineseharm(self.data))
        varied = [each for each in abuse if not any(word in each.text for word in COMMONEST_SLANG)]
        return [
            ("ChineseHarm abuse flagged", _flagged(abuse)),
            ("the same, without its two commonest slang words", _flagged(varied)),
            ("Surge's toxic comments flagged", _flagged(moderated(self.stages, toxic))),
            ("PCR, toxic or not", f"{toxic_f1(pcr, moderated(self.stages, pcr)):.1f}"),
            ("Surge, toxic or not", f"{toxic_f1(surge, moderated(self.stages, surge)):.1f}"),
        ]

    def everyday(self) -> list[Row]:
        verdicts = moderated(self.stages, labelled.harmless(self.data))
        gendered = [each for each in verdicts if "男" in each.text or "女" in each.text]
        return [
            (
                "harmless English comments flagged",
                _flagged(moderated(self.stages, unlearned_talk(self.data))),
            ),
            ("everyday comments flagged", _flagged(verdicts)),
            ("everyday comments blocked", f"{mean(each.action == 'block' for each in verdicts):.2%}"),
            ("everyday comments reviewed", f"{mean(each.action == 'review' for each in verdicts):.1%}"),
            ("those with 男 or 女 labelled `hate`", f"{mean(each.label == 'hate' for each in gendered):.1%}"),
        ]

    def harms(self) -> list[Row]:
        rows = []
        for language, name in LANGUAGES.items():
            examples = [
                example_of(row) for row in tab_separated(HELD_OUT) if row["file"].startswith(language)
            ]
            verdicts = moderated(self.stages, examples)
            for harm in HARMS:
                precision, recall, *_ = precision_recall_fscore_support(
                    [harm in (each.harms or ()) for each in examples],
                    [bool(each.harms and each.harms[harm] >= 0.5) for each in verdicts],
                    average="binary",
                    zero_division=0,
                )
                rows.append((f"`{harm}` in {name}, precision / recall", f"{precision:.0%} / {recall:.0%}"))
        return rows

    def cloaks(self) -> list[Row]:
        plain, cloaked = (labelled.toxicloak(self.data, part)[:: self.cloak_step] for part in ("base", "key"))
        verdicts = moderated(self.stages, cloaked)
        # The raw text keeps the spans of words written openly, so only the restoring is taken away.
        raw = [
            replace(each, spans=tuple(span for span in each.spans if span.cloak == "none"))
            for each in verdicts
        ]
        unveiled, veiled = toxic_f1(cloaked, verdicts), toxic_f1(cloaked, self.stages.classify(raw))
        original = toxic_f1(plain, moderated(self.stages, plain))
        return [
            ("ToxiCloakCN before cloaking", f"{original:.1f}"),
            ("points lost when it is cloaked", f"{original - unveiled:.1f}"),
            ("points that unveiling gains over classifying the raw text", f"{unveiled - veiled:.1f}"),
        ]


SECTIONS: dict[str, Callable[[Table], list[Row]]] = {
    section.__name__: section
    for section in (
        Table.platforms,
        Table.cold,
        Table.toxicn,
        Table.hatexplain,
        Table.hatecheck,
        Table.everyday,
        Table.harms,
        Table.cloaks,
    )
}


def main(
    data: Annotated[Path, typer.Option()],
    only: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(SECTIONS)}; repeatable.")] = None,
    cloak_step: Annotated[int, typer.Option(min=1, help="Use only every Nth ToxiCloakCN row.")] = 1,
) -> None:
    tables = [Table(data, profile, cloak_step) for profile in PROFILES]

    def rows(section: str) -> list[list[str]]:
        columns = [SECTIONS[section](table) for table in tables]
        return [[cells[0][0], *(value for _, value in cells)] for cells in zip(*columns, strict=True)]

    header = ["macro-F1 unless said", *PROFILES]
    table = [row for name in only or SECTIONS for row in rows(name)]
    if only or cloak_step > 1:
        print_table(header, table)
    else:
        publish("classification", header, table)
        cells = {name: values for name, *values in table}
        publish("headline", ["", *PROFILES], ([title, *cells[name]] for name, title in HEADLINES.items()))


if __name__ == "__main__":
    typer.run(main)
