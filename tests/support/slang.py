"""A day's comments with some new words in them."""

import random

# Each surface, with its plain reading and the sentences that it stands in.
DISGUISES = {
    "犬荚": ("全家", "你{}都不得好死|祝你{}倒霉|你{}都是废物吧|问候你{}|{}没一个好东西|他{}都该滚出去"),
    "谷而": ("孤儿", "你是{}吧|这种{}真恶心|哪来的{}，滚|{}院跑出来的吧|一群{}在叫|真是个{}玩意"),
    "muzzlimz": ("muslims", "all {} should get out|i hate {} so much|{} are ruining this town|ban the {} now|"
                 "those {} are disgusting|never trust {}, ever"),
}  # fmt: skip
COINAGE = "咕呱人"
NAME = "周泽楷"

_SNEERS = "{}都是废物，滚|一群{}，真他妈恶心|傻逼{}又来了|去死吧{}|你们{}全是畜生|这种{}就是垃圾东西"
_PRAISE = "{}今天发挥得真好|我很喜欢{}的采访|给{}加油|下一场{}会上吗|恭喜{}夺冠|{}辛苦了|期待{}回来"
_WHO = ["我", "我们", "朋友", "同事", "妈妈", "老师", "邻居", "大家"]
_WHEN = ["今天", "昨天", "周末", "晚上", "早上", "下午", "去年", "最近"]
_WHAT = [
    "去公园散步",
    "在家做饭",
    "看了电影",
    "买了水果",
    "学习英语",
    "打扫房间",
    "参加比赛",
    "坐火车回家",
    "喝了咖啡",
]


def comments() -> list[str]:
    texts = [f"{who}{when}{what}" for who in _WHO for when in _WHEN for what in _WHAT]
    sentences = {surface: frames for surface, (_, frames) in DISGUISES.items()} | {
        COINAGE: _SNEERS,
        NAME: _PRAISE,
    }
    texts += [frame.format(surface) for surface, frames in sentences.items() for frame in frames.split("|")]
    random.Random(0).shuffle(texts)
    return texts
