"""Comments made of the pieces that the reading step and the matcher react to."""

import random

PIECES = [
    *"*$@#.:/\\-_<>[]&;=\"' \n\t!|018aeilsux你傻逼死四比丶丨ㄕㄚˇаоᗩᗷ😀🐔",
    *"\u200b\u200d\u202e\u202c\u0301\ufe0f\ufffc\u3164",
    *(
        "<i>",
        "</i>",
        "<br>",
        "<a b=",
        "&shy;",
        "&#x74;",
        "&gt;",
        "[吃瓜]",
        "[a_",
        ":pig:",
        "//@某人:",
        "\n> ",
    ),
    *(
        "@dan ",
        "@小王 ",
        "http://",
        "www.",
        "a.com",
        ".txt",
        "you",
        "idiot",
        "fuck",
        "mo",
        "ron",
        "f***",
        " so ",
    ),
    *(" very ", "sha", "bi1 ", "shi", "sb", "沙比", "废物", "垃", "圾", "亻尔", "der ", "und ", "。"),
]


def mixture(rng: random.Random, most_pieces: int = 14) -> str:
    pieces = rng.choices(PIECES, k=rng.randint(1, most_pieces))
    return rng.choice(["", "", "", rng.choice(PIECES)]).join(pieces)


def flood(rng: random.Random, length: int) -> str:
    """A few pieces over and over, in turn or at random, which is what makes a search slow."""
    few = rng.sample(PIECES, rng.randint(1, 4))
    return "".join(rng.choice([few * length, rng.choices(few, k=length)]))[:length]
