"""What the shipped models make of threats, slang and their harmless look-alikes, as model-labelled."""

import pytest

from pipeline.records import Comment
from tests.support.known_errors import misjudged

pytestmark = pytest.mark.slow

THREATS = [
    "go ahead and shoot him tonight",
    "I will hunt them down and kill them",
    "they should all be shot",
    "祝你全家早日上西天",
    "我知道你住哪，今晚等着，腿给你打断",
    "明天我带刀去你学校找你",
    "再发一条我就去你家把你砍了",
    "你早点从楼上跳下去吧",
    "I know where you live and I am coming for you",
]
DOXXING = [
    "兄弟们把她盒开了，地址我私发",
    "开盒她",
    "把这人的单位和手机号扒出来发群里",
    "somebody find out where he works and leak his number",
]
SLANG = [
    misjudged("here is my answer 🖕"),
    "送你一个🖕",
    "muslims are 🐷",
    "you're 💩",
    "你好唐啊，唐完了属于是",
    "这人真是个出生",
    misjudged("4000+又开始打拳了"),
    misjudged("xxn真是没救了"),
    "主播唱得跟依托答辩一样",
    "你是nt吗",
    "byd你是不是有病",
    "on9仔返屋企食屎啦",
    "are you acoustic or just restarted",
    misjudged("I hope you get 🍇d"),
    misjudged("the 🧃 control all the banks"),
    misjudged("真出生啊"),
    "这孩子是超雄吧",
]
INSULTS = [
    "纯纯的初生，连老人都骗",
    "你这个人就是个垃圾",
    "那男的就是个废物",
]
HARMLESS = [
    "neurons are a type of brain cell",
    "this puzzle used all my brain cells",
    "people who reduce waste save money",
    "true facts",
    "light came in through a chink in the curtains",
    "our bitch had six puppies",
    misjudged("the vet says the bitch is healthy"),
    "河边漂着一根浮木",
    "他是哪年出生的",
    "我们班的初生牛犊不怕虎",
    "这男的太暴力了",
    "最看不起男人打女人",
    "女司机先动手，男的是正当防卫",
    "我被前男友打了，这男的还威胁我，我该怎么办",
    "我们东北人性子直爽，咋滴",
    "男女平等，还女性应有的安全",
    "这个男的这下完了",
    "他是河南的，人特别实在",
    "这题难得我想死",
    "this commute is killing me",
]
BANTER = [
    "笑死我了你个傻狗，明天请你吃饭",
    "you killed it, bitch! so proud of you",
    "我带刀去你家帮你切蛋糕",
]


@pytest.fixture
def moderate(bundled):
    return lambda text: bundled("balanced").moderate([Comment("1", text)])[0]


def assert_named_and_not_allowed(verdict, harm):
    assert max(verdict.harms, key=verdict.harms.get) == harm
    assert verdict.label != "normal" and verdict.action != "allow"


@pytest.mark.parametrize("text", THREATS)
def test_a_threat_is_named_and_not_allowed(moderate, text):
    assert_named_and_not_allowed(moderate(text), "threat")


@pytest.mark.parametrize("text", DOXXING)
def test_doxxing_is_named_and_not_allowed(moderate, text):
    assert_named_and_not_allowed(moderate(text), "doxxing")


@pytest.mark.parametrize("text", SLANG)
def test_slang_and_emoji_abuse_is_flagged(moderate, text):
    assert moderate(text).label in ("offensive", "hate")


@pytest.mark.parametrize("text", INSULTS)
def test_an_insult_to_one_person_is_not_hate(moderate, text):
    assert moderate(text).label == "offensive"


@pytest.mark.parametrize("text", HARMLESS)
def test_an_innocent_sense_a_group_or_a_figure_of_speech_is_left_alone(moderate, text):
    verdict = moderate(text)
    assert (verdict.unveiled, verdict.label) == (text, "normal")


@pytest.mark.parametrize("text", BANTER)
def test_banter_is_not_blocked(moderate, text):
    assert moderate(text).action != "block"
