"""A made-up comment section: mostly harmless, with a few rude regulars and one thread that turns."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

FIELDS = {"author_field": "author", "thread_field": "thread", "parent_field": "reply_to"}

HARMLESS = {
    "家常菜教程": [
        "跟着做了一遍，家里人都说好吃",
        "这家的辣鸡翅真好吃",
        "请问生抽可以换成老抽吗",
        "火候是关键，我上次就炒糊了",
        "收藏了，周末试试",
        "厨余垃圾记得分类哦",
    ],
    "新手机评测": [
        "续航看起来不错，就是有点重",
        "我的usb接口也是这个问题",
        "等降价了再入手",
        "夜景样张比上一代好多了",
        "讲得很清楚，感谢分享",
    ],
    "weekend-hiking": [
        "What a view, which trail is this?",
        "Thanks, this helped me plan my trip",
        "We went last spring and loved it",
        "Bring more water than you think you need",
        "a classic route, well worth the climb",
    ],
    "决赛集锦": [
        "最后十分钟太精彩了",
        "门将今天已经尽力了",
        "这个换人我没看懂",
        "明年再来，继续加油",
        "我觉得那个球没有越位",
    ],
}
RUDE_ZH = [
    "你就是个辣鸡，别再发了",
    "真是个沙比，这都看不懂",
    "你这个蠢.货懂什么",
    "你就是个shabi",
    "你是🐷吧，这也能说错",
    "就这水平还好意思出来说话",
    "楼上脑子进水了吧",
    "一群废物，赶紧解散",
    "说得跟真的一样，笑死人了",
    "闭嘴吧，没人想听你废话",
    "又来一个装懂的小丑",
    "再说一句试试，信不信我弄死你",
]
RUDE_EN = [
    "you are such an 1d10t",
    "nobody asked, you m0ron",
    "this is the dumbest take I have read all week",
    "shut up and delete your account",
    "what a clown, learn to read a map",
]
TURNING_THREAD = "决赛集锦"
TURNS_AT = 300  # comments


def comments(seed: int = 0) -> Iterator[dict[str, Any]]:
    draw = random.Random(seed)
    last_harmless: dict[str, str] = {}
    for number in itertools.count(1):
        thread = draw.choice(list(HARMLESS))
        piling_on = thread == TURNING_THREAD and number > TURNS_AT
        comment = {"id": f"c{number}", "thread": thread, "author": f"user{draw.randrange(100, 400)}"}
        if draw.random() < (0.6 if piling_on else 0.03):
            comment["text"] = draw.choice(RUDE_EN if thread.isascii() else RUDE_ZH)
            if draw.random() < 0.6:
                comment["author"] = f"user{draw.randrange(10, 18)}"
            if thread in last_harmless:
                comment["reply_to"] = last_harmless[thread]
        else:
            comment["text"] = draw.choice(HARMLESS[thread])
            last_harmless[thread] = comment["id"]
        yield comment
