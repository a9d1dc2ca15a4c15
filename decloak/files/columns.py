"""Recognising a column however it is spelled."""

from collections.abc import Iterable, Sequence

ALIASES = {
    "text": ("content", "comment", "comment_text", "message", "body", "tweet", "sentence",
             "文本", "内容", "评论", "评论内容", "正文"),
    "id": ("编号",),
    "label": ("标签",),
}  # fmt: skip


def _plain(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def find_columns(present: Iterable[str], wanted: Sequence[str]) -> dict[str, str]:
    """The wanted name of each column that has one. An exact name beats another case, which beats an alias."""
    free = list(present)
    found = {name: name for name in wanted if name in free}
    for name in wanted:
        if name in found.values():
            continue
        spelled = {_plain(column): column for column in reversed(free) if column not in found}
        if spelling := next((s for s in (_plain(name), *ALIASES.get(name, ())) if s in spelled), None):
            found[spelled[spelling]] = name
    return found
