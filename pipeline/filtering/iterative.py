"""C2TU's Algorithm 2 over a whole batch of comments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pipeline.filtering.scorer import Scorer, Swap
from pipeline.records import Candidate

# The loop's cost is cubic in a comment's length. This is some fifty times a typical comment's.
TOKEN_BUDGET = 400_000
WINDOW = 512


@dataclass
class Search:
    """One comment on its way through the loop. Every word is as long as its surface."""

    text: str
    waiting: list[Candidate]
    left_context_only: bool = False
    replaced: list[Candidate] = field(default_factory=list)
    prob_diffs: dict[Candidate, float] = field(default_factory=dict)
    spent: int = 0
    cut_short: bool = False

    def swap(self, candidate: Candidate) -> Swap:
        text, start, end = self.text, candidate.start, candidate.end
        return Swap(
            text[:start], text[start:end], candidate.word, "" if self.left_context_only else text[end:]
        )

    def replace(self, candidate: Candidate) -> None:
        self.text = self.text[: candidate.start] + candidate.word + self.text[candidate.end :]
        self.waiting.remove(candidate)
        self.replaced.append(candidate)

    def replace_all(self, candidates: Iterable[Candidate]) -> None:
        for candidate in list(candidates):
            self.replace(candidate)

    def next_round(self) -> list[Candidate]:
        """The candidates that would still change the text, or none if the budget cannot pay for them."""
        changing = [each for each in self.waiting if self.text[each.start : each.end] != each.word]
        self.spent += sum(2 * len(each.word) for each in changing) * min(len(self.text), WINDOW)
        self.cut_short = self.spent > TOKEN_BUDGET
        return [] if self.cut_short else changing


def filter_toxic_words(searches: Sequence[Search], scorer: Scorer, single_round: bool = False) -> None:
    """Algorithm 2. Each round scores, in shared passes, only the comments that the last one changed."""
    while searches:
        rounds = [(search, search.next_round()) for search in searches]
        diffs = iter(scorer.prob_diff([search.swap(each) for search, asked in rounds for each in asked]))
        searches = []
        for search, asked in rounds:
            search.prob_diffs.update((candidate, next(diffs)) for candidate in asked)
            better = [candidate for candidate in asked if search.prob_diffs[candidate] < 0]
            if single_round:
                search.replace_all(better)
            elif better:
                search.replace(min(better, key=search.prob_diffs.__getitem__))
                searches.append(search)
