import random

from lexicons.loader import load_lexicon
from pipeline.filtering.cascade import CHARACTERS_A_QUESTION, FEWEST_QUESTIONS, CascadeJudge
from pipeline.records import Comment
from pipeline.training.cloaking import disguise


class CountingScorer:
    version = "counting"
    asked = 0

    def quick_prob_diff(self, swaps):
        self.asked += len(swaps)
        return [0.0] * len(swaps)


def test_the_questions_for_the_language_model_grow_only_with_a_comments_length(bundled):
    rng = random.Random(0)
    words = [entry.word for entry in load_lexicon(["bundled"]).entries if not entry.word.isascii()]
    text = "".join(disguise(word, "homophone", rng) for word in rng.choices(words, k=300))
    (matched,) = bundled("fast").match([Comment("1", text)])
    scorer = CountingScorer()
    CascadeJudge({"zh": scorer}, 0.5).select([(text, matched.candidates)])
    assert scorer.asked == FEWEST_QUESTIONS + len(text) // CHARACTERS_A_QUESTION
