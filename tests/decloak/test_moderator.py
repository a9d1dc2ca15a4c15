from concurrent.futures import ThreadPoolExecutor

import pytest

from decloak import BadRecord, DecloakError, Moderator, Unveiled


@pytest.fixture(scope="module")
def moderator():
    return Moderator(profile="fast")


def test_strings_and_dicts_get_verdicts_in_order(moderator):
    abusive, kind = moderator.moderate(["你就是个沙比", {"id": 7, "text": "今天天气不错", "user": "a"}])
    assert (abusive.id, abusive.unveiled, abusive.label != "normal") == ("1", "你就是个傻逼", True)
    assert (kind.id, kind.label, kind.action, kind.meta) == ("7", "normal", "allow", {"user": "a"})


def test_a_generator_is_taken_a_batch_at_a_time(moderator):
    records = moderator.unveil(f"第{number}楼" for number in range(1, 601))
    assert {type(record) for record in records} == {Unveiled}
    assert [(record.id, record.text) for record in records] == [(str(n), f"第{n}楼") for n in range(1, 601)]
    assert records[0].processed_at < records[-1].processed_at


def test_threads_can_share_one(moderator):
    texts = [[f"{number} 你就是个沙比"] for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert [[v.text for v in verdicts] for verdicts in pool.map(moderator.moderate, texts)] == texts


def test_half_a_surrogate_pair_is_replaced_and_offsets_hold(moderator):
    text = "\ud83d你就是个沙比"
    (verdict,) = moderator.moderate([text])
    assert [text[span.start : span.end] for span in verdict.spans] == ["沙比"]
    assert "\ufffd".encode() in verdict.to_json()


def test_mistakes_get_clear_errors(moderator, tmp_path):
    with pytest.raises(TypeError, match="list of comments"):
        moderator.moderate("你好")
    with pytest.raises(BadRecord, match="comment 2"):
        moderator.moderate(["你好", None])
    with pytest.raises(DecloakError, match="did you mean 'profile'"):
        Moderator(profil="fast")
    with pytest.raises(DecloakError, match=r"missing\.txt"):
        Moderator(profile="fast", lexicon=tmp_path / "missing.txt").unveil(["你好"])
