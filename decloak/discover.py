"""From comments to proposals, in the light of what moderators have corrected and decided."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from sqlalchemy import Connection

from decloak.feedback import export_rows
from decloak.proposals import EXAMPLES, ExampleSource, Proposal, excerpt
from decloak.review import corrections, proposals
from decloak.review.items import name_at
from decloak.settings import Settings
from lexicons.loader import load_lexicon
from pipeline.records import Label, Verdict
from pipeline.text.folding import fold
from pipeline.text.reading import read
from pipeline.training.discovery.search import Discovery, Finding
from pipeline.training.discovery.traffic import observe

Sourced = tuple[Proposal, list[ExampleSource]]


@dataclass(frozen=True)
class SiteKnowledge:
    labels: dict[str, Label] = field(default_factory=dict)  # that moderators gave, by text
    settled: Sequence[str] = ()
    allow_phrases: Sequence[Proposal] = ()

    @classmethod
    def stored(cls, connection: Connection) -> Self:
        labels = {row["text"]: row["label"] for row in export_rows(corrections.stored(connection))}
        return cls(labels, proposals.settled_surfaces(connection), proposals.allow_phrases(connection))


class Proposer:
    def __init__(self, settings: Settings, known: SiteKnowledge) -> None:
        self._author_field = settings.author_field
        self._known = known
        self._discovery = Discovery(load_lexicon(settings.lexicon))

    @property
    def comments(self) -> int:
        return self._discovery.traffic.comments

    def add(self, verdicts: Sequence[Verdict]) -> None:
        self._discovery.add(
            [
                observe(each, name_at(each, self._author_field), self._known.labels.get(each.text))
                for each in verdicts
                if each.unassessed != "too_long"
            ]
        )

    def words(self, most: int) -> list[Sourced]:
        return list(map(_proposal, self._discovery.findings(most, self._known.settled)))

    def close(self) -> None:
        self._discovery.close()


def _proposal(finding: Finding) -> Sourced:
    """Its examples are as varied as can be: the most and the least abusive of the sample, and between."""
    uses = sorted(finding.uses, key=lambda use: -use.comment.abuse)
    places = [read(use.comment.text).source(use.start, use.end) for use in uses]
    written = Counter(
        use.comment.text[start:end].lower() for use, (start, end) in zip(uses, places, strict=True)
    )
    shown = sorted({step * (len(uses) - 1) // (EXAMPLES - 1) for step in range(EXAMPLES)})
    usage = finding.usage
    proposal = Proposal(
        surface=next(
            (each for each, _ in written.most_common(1) if fold(each) == finding.surface), finding.surface
        ),
        word=finding.word,
        cloak=finding.cloak,
        count=usage.comments,
        allowed=usage.allowed,
        trend=round((usage.later + 1) / (usage.comments - usage.later + 1), 2),
        score=round(finding.score, 2),
        examples=tuple(excerpt(uses[at].comment.text, places[at][0]) for at in shown),
    )
    return proposal, [ExampleSource(uses[at].comment.id, uses[at].comment.author) for at in shown]
