from pipeline.explain import explain
from pipeline.records import Comment


def test_every_candidate_is_shown_with_its_fate(bundled):
    explanation = explain(bundled("fast"), "真是个沙比，沙发都不会搬，废物")
    fates = {(each.start, each.word): each for each in explanation.candidates}
    assert [(each.start, each.word) for each in explanation.candidates if each.kept] == [
        (span.start, span.word) for span in explanation.verdict.spans
    ]
    assert fates[3, "傻逼"].kept and fates[3, "傻逼"].evidence["gate_log_odds"] > 0
    assert "likelier as written" in fates[6, "傻"].reason
    assert fates[13, "废物"].reason == "written openly"
    assert max(each.end for each in explanation.attention) <= len(explanation.verdict.text)


def test_explaining_costs_the_model_no_more_than_judging(bundled):
    stages, text = bundled("balanced"), "这种人就是纯纯的出生，快点衮出去吧，这人真的很建，别理那个刚经"
    before = stages.filter.tokens_read
    (record,) = stages.unveil([Comment("1", text)])
    to_judge = stages.filter.tokens_read - before
    assert explain(stages, text).verdict.spans == record.spans
    assert stages.filter.tokens_read - before == 2 * to_judge > 0
