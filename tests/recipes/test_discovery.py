import numpy as np

from lexicons.lexicon import Entry, Lexicon
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.discovery.evidence import PlainReading
from pipeline.training.discovery.scoring import log_odds
from recipes.discovery.fitting import Explained, fit
from recipes.discovery.removing import Slang, disguises, in_use, remove

ENTRIES = (
    Entry("没父母", aliases=("没浮木",)),
    Entry("父母双亡", aliases=("浮木双亡",)),
    Entry("cuck"),
    Entry("cucks"),
)


def test_a_disguise_is_counted_across_the_phrases_that_list_it_and_nowhere_else():
    traffic = ["你没浮木", "浮木双亡，没浮木", "河里有浮木"]
    assert in_use(disguises(ENTRIES), traffic, 2) == [Slang("浮木", "父母")]
    assert in_use(disguises(ENTRIES), traffic, 3) == []


def test_removing_takes_every_chinese_phrase_with_the_slang_and_only_the_very_english_word(tmp_path):
    slang, stages = [Slang("浮木", "父母"), Slang("cuck", None)], Stages(PipelineSettings(profile="fast"))
    rest = remove(slang, Lexicon(ENTRIES, (), ""), stages, tmp_path / "rest.json")
    assert {entry.word: entry.aliases for entry in rest.entries} == {
        "没父母": (),
        "父母双亡": (),
        "cucks": (),
    }


def test_fitted_weights_tell_each_explanation_from_the_others():
    near, far = {"closeness": 5.0}, {"closeness": 1.0}
    examples = [
        Explained({"hostility": 0, "stem": 0}, [far], None),
        Explained({"hostility": 1, "stem": 0}, [far], "coinage"),
        Explained({"hostility": 1, "stem": 1}, [], "slang"),
        Explained({"hostility": 1, "stem": 0}, [far, near], "disguise", 1),
    ]
    weights = fit(examples * 50)
    odds = (
        log_odds(each.features, [PlainReading("", "", one) for one in each.readings], weights)
        for each in examples
    )
    assert [np.argmax([0, *each]) for each in odds] == [0, 1, 2, 4]
