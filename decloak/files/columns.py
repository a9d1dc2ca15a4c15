"""The names under which exports keep a comment's text, id and label."""

from collections.abc import Iterable

from lexicons.tables.columns import find_columns

ALIASES = {
    "text": ("content", "comment", "comment_text", "message", "body", "tweet", "sentence",
             "文本", "内容", "评论", "评论内容", "正文",
             "comment_content", "comment_body", "review_text", "review_content", "review_body", "review",
             "full_text", "tweet_text", "textoriginal", "textdisplay", "danmaku",
             "微博内容", "微博正文", "评论正文", "评论文本", "弹幕内容", "弹幕", "留言内容", "留言",
             "评价内容", "回复内容", "帖子内容", "消息内容", "評論內容", "評論", "留言內容", "內容"),
    "id": ("编号",),
    "label": ("标签",),
}  # fmt: skip


def comment_columns(present: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    return find_columns(present, wanted, ALIASES)
