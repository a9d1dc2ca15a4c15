"""What only resembles a disguise comes back as written, and the same spelling in abuse is still restored."""

import pytest

from pipeline.records import Comment

HARMLESS = {
    "names": ["I just rewatched TRON", "my toon is level 60", "Modis makes the sensor", "我的Galaxy A55很卡"],
    "quantities": [
        "the timer is set to 45s",
        "a 60s hit on the radio",
        "5μm 的精度",
        "误差只有3μm 的样子",
        "it only costs a $5 bill",
    ],
    "typos": ["help me plss", "thanks plzz come again"],
    "plain English": [
        "neurons are a type of brain cell",
        "this puzzle used all my brain cells",
        "people who reduce waste save money",
        "true facts",
        "this commute is killing me",
    ],
    "other languages": ["Ich finde die Idee gut", "Mon bus est en retard", "Das Buch ist dick"],
    "emoji": ["🕯", "🕯️🕯️", "一路走好🕯️", "🦈"],
    "short chat": [
        "你睡了吗宝",
        "你起床了吗宝",
        "也中",
        "骂得好，就该这样",
        "红队蓝队都有烂人",
        "这题难得我想死",
    ],
    "innocent senses": [
        "light came in through a chink in the curtains",
        "our bitch had six puppies",
        "the vet says the bitch is healthy",
        "河边漂着一根浮木",
        "他是哪年出生的",
        "我们班的初生牛犊不怕虎",
        "初生的小猫还睁不开眼",
        "我带刀去你家帮你切蛋糕",
    ],
    "pronouns": ["小狗跟着它妈跑了", "她妈今天来学校接她"],
    "groups": [
        "这男的太暴力了",
        "最看不起男人打女人",
        "女司机先动手，男的是正当防卫",
        "我被前男友打了，这男的还威胁我，我该怎么办",
        "我们东北人性子直爽，咋滴",
        "男女平等，还女性应有的安全",
        "这个男的这下完了",
        "他是河南的，人特别实在",
    ],
}


@pytest.fixture(params=["balanced", "fast"])
def unveil(request, bundled):
    return lambda texts: [
        each.unveiled for each in bundled(request.param).unveil([Comment("", t) for t in texts])
    ]


@pytest.mark.parametrize("kind", HARMLESS)
def test_harmless_text_is_not_rewritten(unveil, kind):
    assert unveil(HARMLESS[kind]) == HARMLESS[kind]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("你浮木双亡了吧", "父母双亡"),
        ("没浮木的东西，滚", "没父母的东西"),
        ("没木琴的东西别叫了", "没母亲的东西"),
        ("纯纯的初生，连老人都骗", "畜生"),
        ("打老人的就是初生东西", "畜生东西"),
        ("主播唱得跟依托答辩一样", "一坨大便"),
        ("kiss my a$$", "ass"),
        ("this is 5h1t", "shit"),
        ("you stupid btch", "bitch"),
    ],
)
def test_slang_and_respellings_are_restored_in_abuse(unveil, text, word):
    assert word in unveil([text])[0]
