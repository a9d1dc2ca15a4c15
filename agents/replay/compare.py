"""What new verdicts change against earlier ones."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import BaseModel

from pipeline.records import Verdict

EXAMPLES_A_CHANGE = 3
MOST_VERSIONS = 5


class Judgement(BaseModel):
    label: str
    action: str
    unveiled: str

    @classmethod
    def of(cls, verdict: Verdict) -> Self:
        return cls(label=verdict.label or "unassessed", action=verdict.action, unveiled=verdict.unveiled)


class ChangedVerdict(BaseModel):
    id: str
    text: str
    before: Judgement
    after: Judgement


class Disagreement(NamedTuple):
    """Two verdicts on one record that differ in their label, action or restored text."""

    before: Verdict
    after: Verdict


class Comparison(BaseModel):
    """`labels` and `actions` count comments by their earlier value, then by their new one."""

    compared: int = 0
    no_earlier_verdict: int = 0
    changed: int = 0
    unveiled_changed: int = 0
    labels: dict[str, dict[str, int]] = {}
    actions: dict[str, dict[str, int]] = {}
    examples: list[ChangedVerdict] = []
    versions: dict[str, list[tuple[str | None, str | None]]] = {}  # those that differ, before and after
    right: dict[str, int] = {}  # changed comments by the side that moderators took; the caller counts them

    def add(self, pairs: Iterable[tuple[Verdict | None, Verdict]]) -> list[Disagreement]:
        """Count each earlier verdict with its new one, and return those that disagree."""
        found = []
        for before, after in pairs:
            if before is None:
                self.no_earlier_verdict += 1
            elif self._count(before, after):
                found.append(Disagreement(before, after))
        return found

    def _count(self, earlier: Verdict, verdict: Verdict) -> bool:
        before, after = Judgement.of(earlier), Judgement.of(verdict)
        self.compared += 1
        self._note_versions(earlier.versions, verdict.versions)
        for table, old, new in (
            (self.labels, before.label, after.label),
            (self.actions, before.action, after.action),
        ):
            row = table.setdefault(old, {})
            row[new] = row.get(new, 0) + 1
        if before == after:
            return False
        self.changed += 1
        self.unveiled_changed += before.unveiled != after.unveiled
        example = ChangedVerdict(id=verdict.id, text=verdict.text, before=before, after=after)
        if sum(_kind(each) == _kind(example) for each in self.examples) < EXAMPLES_A_CHANGE:
            self.examples.append(example)
        return True

    def _note_versions(self, before: dict[str, str], after: dict[str, str]) -> None:
        for name in differing(before, after):
            seen, pair = self.versions.setdefault(name, []), (before.get(name), after.get(name))
            if pair not in seen and len(seen) < MOST_VERSIONS:
                seen.append(pair)


def differing(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """The names of the versions that differ."""
    return [name for name in before | after if before.get(name) != after.get(name)]


def _kind(example: ChangedVerdict) -> tuple[str, ...]:
    return example.before.label, example.before.action, example.after.label, example.after.action
