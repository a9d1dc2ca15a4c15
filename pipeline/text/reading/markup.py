"""What a platform puts in a comment: tags, entities, emotes, links, names and quotations."""

import html
from functools import cache
from pathlib import Path

import regex

from pipeline.text import vocabulary
from pipeline.text.folding import fold, plain
from pipeline.text.reading.edits import BARRIER, Edit, EditedText
from pipeline.text.reading.invisible import closed_up, is_word, words_around

EMOTES_FILE = Path(__file__).with_name("emotes.txt")

_INSULTS_TOO = {"草泥马", "猪头"}  # a slash before these must not hide them

_ENTITY = regex.compile(r"&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_INLINE = "a|abbr|b|big|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strike|strong|sub|sup|tt|u|wbr"
_BLOCK = "blockquote|br|center|div|h[1-6]|hr|img|li|ol|p|pre|table|td|th|tr|ul"
_ATTRIBUTE = r"""\s{1,8}[\w:-]{1,32}=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]*+)"""
_TAG = regex.compile(
    rf"</?(?:{_INLINE}|(?P<block>{_BLOCK}))(?:{_ATTRIBUTE})*+\s?/?>"
    r"|<([a-z]{1,12})></\2>|<!--\s?\w?\s?-->|\[/?(?:b|i|u|s|url|color|size|spoiler)(?:=[!-Z_-~]{1,200})?\]",
    regex.IGNORECASE,
)
_EMOTE = regex.compile(
    r"\[(?:[^\[\]\s_]{1,12}_[^\[\]\s]{1,10}|\p{Han}{1,5}[RH]|(?P<name>[\p{Han}A-Za-z0-9]{1,20}))\]"
    r"|<a?:\w{1,32}:[0-9]{5,20}>|:(?P<code>[a-z][a-z0-9_+-]{1,40}):"
)

_DOMAINS = "com|net|org|edu|gov|cn|io|tv|cc|co|me|uk|de|jp|ru|hk|tw|info|xyz|dev|ly|gg|be|app"
_EXTENSIONS = (
    "7z|aac|apk|ass|avi|bak|bat|bmp|cfg|conf|cpp|css|csv|dll|dmg|docx?|exe|flac|flv|gif|gz|html?|ini|ipa|iso"
    "|jar|java|jpe?g|js|jsonl?|log|md|mkv|mov|mp[34]|pdf|php|png|pptx?|psd|py|rar|rs|sb[23]?|sh|sql|srt|svg"
    "|tar|toml|ts|txt|wav|webm|webp|xlsx?|xml|ya?ml|zip"
)
_IN_LINK = r"[!#-'*-;=?-Z\\^-z|~]"
# Chinese follows a link without a space, so it is part of one only as a value, or deep in the path.
_REST_OF_LINK = (
    rf"(?:{_IN_LINK}++|(?<==|\w/[\w-]{{1,32}}/)\p{{Han}}{{1,12}}+(?!\p{{Han}})|\({_IN_LINK}*+\))*+"
)
_HAS_ADDRESS = regex.compile(r"[A-Za-z0-9](?:\.[A-Za-z0-9]|://)")
_ADDRESS = regex.compile(
    rf"(?:(?:https?|ftp)://|www\.(?=[a-z0-9-]{{1,63}}\.[a-z])){_REST_OF_LINK}"
    r"|(?<![a-z0-9_.+*-])[a-z0-9_.+*-]{1,64}+@(?:[a-z0-9-]{1,63}+\.){1,4}[a-z]{2,12}"
    rf"|(?<![a-z0-9_./\\-])(?P<bare>(?:[a-z0-9-]{{1,63}}+\.){{1,4}}(?P<domain>{_DOMAINS})(?![a-z0-9]|\.[a-z])"
    rf"(?P<path>/{_REST_OF_LINK})?"
    rf"|(?:[a-z]:)?[/\\]?(?:[a-z0-9_-]{{1,63}}+[./\\]){{0,8}}[a-z0-9_-]{{2,63}}+\.(?P<extension>{_EXTENSIONS})"
    r"(?![a-z0-9]|\.[a-z]))",
    regex.IGNORECASE,
)

_NAME = r"[\w·-]{1,30}+"
_MENTION = regex.compile(
    rf"(?P<reply>(?:回[复覆復]|//) ?)[@＠]{_NAME} ?[:：]"
    r"|<@[!&]?[0-9]{5,20}>|(?<![\w/])/?[ur]/[A-Za-z0-9_-]{3,21}+"
    r"|(?<![A-Za-z0-9])[@＠](?P<latin>[A-Za-z0-9_]{2,30}+(?:\.[A-Za-z0-9_]{1,30}+)?)(?![$*]|\w{1,20}+[\s:：])"
    rf"|[@＠](?=[\w·-]{{0,29}}?[^\W0-9A-Za-z_])(?P<han>[\w·-]{{2,30}}+)(?![\w·-])(?P<ended>[\s:：@＠])?"
)
_BEFORE_A_NOUN = regex.compile(r"(?r)(?:\ban? |你是|[是这這你][个個])", regex.IGNORECASE)
_QUOTATION = regex.compile(
    rf"(?P<sign>// ?[@＠]{_NAME} ?[:：])(?s:.*)"
    r"|^(?P<sign> {0,3}[>＞]{1,8})(?= ?[\p{L}\"“]{2}| \w).*\n?",
    regex.MULTILINE,
)
_CONTENT = regex.compile(rf"[\p{{L}}\p{{N}}\p{{Extended_Pictographic}}{BARRIER}]")


@cache
def _emote_names() -> frozenset[str]:
    return frozenset(EMOTES_FILE.read_text(encoding="utf-8").split())


@cache
def _slashed_emote() -> regex.Pattern[str]:
    """QQ and WeChat write /微笑. A name of one character is left, since a slash also means "or"."""
    names = [name for name in _emote_names() - _INSULTS_TOO if len(name) > 1 and not name.isascii()]
    return regex.compile(r"/(?P<name>\L<names>)(?P<code>)", names=names)


def _character(entity: regex.Match[str]) -> str:
    character = html.unescape(html.unescape(entity.group()))
    return character if len(character) == 1 else entity.group()


def render_html(text: EditedText) -> None:
    if "&" in text.text:
        text.replace(_ENTITY, _character, "styled")
    if "<" in text.text or "[" in text.text:
        text.replace(_TAG, lambda tag: "\n" if tag["block"] else closed_up(tag), "noise")


def _is_emote(match: regex.Match[str]) -> bool:
    """Brackets and colons hold ordinary words too, so only a known name or a platform's own form counts."""
    if code := match["code"]:
        import emoji

        return emoji.emojize(f":{code}:", language="alias") != match.group()
    return not match["name"] or plain(match["name"]) in _emote_names()


def _without_emote(match: regex.Match[str]) -> str:
    if not _is_emote(match):
        return match.group()
    before, after = words_around(match)
    return "" if before and after and (is_word(before + after) or not closed_up(match)) else " "


def _is_address(match: regex.Match[str]) -> bool:
    """A dot with no space after it also parts two words (fuck.me, dumb.ass) or the letters of one."""
    if not match["bare"] or match["path"]:
        return True
    ending = (match["domain"] or match["extension"]).lower()
    whole = match.group().lower().replace(".", "")
    if whole in vocabulary.listed_words():
        return False
    return ending not in ("me", "be", "ass") or any(sign in whole for sign in "0123456789_/\\")


def _splits_a_word(text: str, at: int) -> bool:
    before, after = fold(text[max(at - 3, 0) : at]), fold(text[at + 1 : at + 4])
    listed = vocabulary.listed_words()
    return any(before[-left:] + after[:right] in listed for left in (1, 2, 3) for right in (1, 2, 3))


def _is_mention(match: regex.Match[str]) -> bool:
    text, at = match.string, match.start()
    if not (name := match["latin"] or match["han"]):
        return True
    if _BEFORE_A_NOUN.match(text, max(at - 4, 0), at):
        return False
    if match["latin"]:
        return not (
            name.lower().startswith(("ss", "55")) or vocabulary.listed_words().get("a" + name.lower())
        )
    if text[at - 1 : at].isalpha() and _splits_a_word(text, at):
        return False
    # A platform puts a space after a name. Without one, the name may have run on into the comment.
    return bool(match["ended"]) or (len(name) <= 10 and "你" not in name)


def _mentions(text: str) -> list[Edit]:
    edits = []
    at = 0
    while match := _MENTION.search(text, at):
        if _is_mention(match):
            at = match.end("han") if match["han"] else match.end()
            edits.append(Edit(match.start(), at, BARRIER))
        else:
            at = match.start() + 1
    return edits


def _says_more_than(text: str, stretches: list[tuple[int, int]]) -> bool:
    edges = [0, *(edge for stretch in stretches for edge in stretch), len(text)]
    return any(_CONTENT.search(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))


def _set_apart_quotations(text: EditedText) -> list[tuple[int, int]]:
    quotations = list(_QUOTATION.finditer(text.text))
    if not quotations:
        return []
    stretches = [each.span() for each in quotations]
    quoted = [text.source(*stretch) for stretch in stretches] if _says_more_than(text.text, stretches) else []
    edits = []
    for each in quotations:
        if each["sign"].endswith((">", "＞")):
            edits.append(Edit(*each.span("sign"), BARRIER))
        if each.group().endswith("\n"):
            edits.append(Edit(each.end() - 1, each.end(), BARRIER))
    text.apply(edits)
    return quoted


def set_aside_markup(text: EditedText) -> list[tuple[int, int]]:
    """Leave only words. Returns the stretches of the written text that are quoted from someone else."""
    if _HAS_ADDRESS.search(text.text):
        addresses = [each for each in _ADDRESS.finditer(text.text) if _is_address(each)]
        is_all = not _says_more_than(text.text, [each.span() for each in addresses])
        text.apply(Edit(*each.span(), BARRIER) for each in addresses if not (is_all and each["extension"]))
    quoted = _set_apart_quotations(text) if "/" in text.text or ">" in text.text or "＞" in text.text else []
    if "@" in text.text or "＠" in text.text or "/" in text.text:
        mentions = _mentions(text.text)
        if _says_more_than(text.text, [(each.start, each.end) for each in mentions]):
            text.apply(mentions)
    if "[" in text.text or ":" in text.text:
        text.replace(_EMOTE, _without_emote, "noise")
    if "/" in text.text:
        text.replace(_slashed_emote(), _without_emote, "noise")
    return quoted
