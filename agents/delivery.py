"""Getting every outcome onto a topic: its output if that fits, otherwise a dead letter that does."""

from collections.abc import Sequence

import structlog

from agents.outbox import Outbox, Outgoing
from agents.step import ID_HEADER, Outcome, Passed, Refused, Skipped, place
from pipeline.records import Verdict

log = structlog.get_logger()

OWN_HEADERS = "decloak."
SHORTEST_CUT = 512
LOGGED_BYTES = 1000


def dead_letter(refused: Refused, stage: str, topic: str, cut: int | None = None) -> Outgoing:
    """With `cut`, the value, the key, the id and the record's own headers each keep at most so many bytes."""
    read = refused.read
    kept = [(name, value) for name, value in read.headers if not name.startswith(OWN_HEADERS)]
    if cut is not None and Outgoing(topic, b"", headers=kept).size + 10 * len(kept) > cut:
        kept = []
    notes = {
        "decloak.reason": refused.reason.encode(),
        "decloak.detail": refused.detail.encode()[:SHORTEST_CUT],
        "decloak.stage": stage.encode(),
        ID_HEADER: refused.id.encode()[:cut],
        "decloak.source": place(refused.source).encode()[:SHORTEST_CUT],
    }
    if cut is not None:
        notes["decloak.truncated"] = b"true"
    return Outgoing(topic, read.value[:cut], read.key and read.key[:cut], [*kept, *notes.items()])


async def deliver(
    outbox: Outbox, outcomes: Sequence[Outcome], stage: str, topic: str, dead_topic: str
) -> list[Outcome]:
    """Return each record's outcome in the end, once the broker has confirmed it all."""
    refused = [each for each in outcomes if isinstance(each, Refused)]
    passed = {
        Outgoing(topic, each.value, each.read.key, each.read.headers): each
        for each in outcomes
        if isinstance(each, Passed)
    }
    for output in await outbox.send(list(passed)):
        large = passed.pop(output)
        detail = f"its output of {output.size} bytes is too large for {topic}"
        refused.append(Refused(large.read, large.id, large.source, "too_large", detail))

    letters = {dead_letter(each, stage, dead_topic): each for each in refused}
    for letter in await outbox.send(list(letters)):
        # The outbox raises rather than refuse a letter as short as the shortest cut, so this ends.
        cut = letter.size // 2
        while await outbox.send([dead_letter(letters[letter], stage, dead_topic, cut)]):
            cut //= 2
    return [*passed.values(), *refused, *(each for each in outcomes if isinstance(each, Skipped))]


def log_outcomes(outcomes: Sequence[Outcome], stage: str) -> None:
    """The logs drop `text` unless the setting `log_text` is on."""
    for each in outcomes:
        if isinstance(each, Refused):
            text = each.read.value[:LOGGED_BYTES].decode(errors="backslashreplace")
            notes = {"reason": each.reason, "detail": each.detail, "source": place(each.source)}
            log.warning("dead_letter", stage=stage, **notes, text=text)
        elif isinstance(each, Passed) and isinstance(verdict := each.output, Verdict):
            notes = {"action": verdict.action, "rule": verdict.rule, "source": place(each.source)}
            log.debug("verdict", **notes, text=verdict.text)
