"""A checkpoint's model card."""

from pipeline.classifying.model import Model
from pipeline.records import HARMS

CARD = """\
# Tad model `{version}`

Labels a comment `normal`, `offensive` or `hate`, and names its domain.
Use it as `decloak moderate --model FOLDER`.

| | |
|---|---|
| language | `{language}` |
| domains | {domains} |
| harms | {harms} |
| encoder | {encoder} |

## Training

{history}

## Limits

It knows the groups, slang and judgements of its data, and no others. It reads one comment without its thread,
so it misses irony and can flag people who quote abuse. Run `decloak evaluate` on your own comments before you
let it block.

`rehearsal.json` holds {rehearsed:,} of the training comments in full, for `decloak adapt`, and
`vocabulary.json` holds the words that recur in them all. Treat this folder as you treat those comments.
"""


def model_card(model: Model) -> str:
    encoder = "none"
    if choice := model.plan.encoder:
        depth = f"its lowest {choice.layers} layers" if choice.layers else "all layers"
        state = f"the top {choice.trained_layers} trained" if choice.trained_layers else "frozen"
        if model.plan.tuning:
            state = f"with a trained update of rank {model.plan.tuning.rank}"
        encoder = f"`{choice.name}`, {depth}, {state}; `--profile fast` leaves it out"
    return CARD.format(
        version=model.version,
        language=model.plan.language,
        domains=", ".join(model.domains),
        harms=", ".join(HARMS) if model.heads.harms else "none",
        encoder=encoder,
        history="\n".join(f"- {line}" for line in model.history),
        rehearsed=len(model.rehearsal),
    )
