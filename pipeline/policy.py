"""Turns a comment's scores, domain, language, spans and own fields into an action."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import structlog
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from lexicons.lexicon import CATEGORIES, DOMAINS, NEUTRAL
from pipeline.errors import DecloakError
from pipeline.meta import Conditions, meets, read_conditions
from pipeline.records import ACTIONS, OPEN, Action, Label, Span, Unveiled
from pipeline.toml import describe, did_you_mean, read_toml
from pipeline.versions import fingerprint

log = structlog.get_logger()

DEFAULT_POLICY = Path(__file__).with_name("policy.toml")
RESERVED_NAMES = ("default", "unassessed")


def _one_or_several(value: Any) -> Any:
    values = value if isinstance(value, list) else [value]
    return [each.lower() if isinstance(each, str) else each for each in values]


Several = BeforeValidator(_one_or_several)
AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Score = Annotated[float, Field(ge=0, le=1)]
Scores = Mapping[str, float] | None


def abuse_score(scores: Mapping[str, float]) -> float:
    """Rounded, so that a sum such as 0.7 + 0.1 reaches the threshold 0.8."""
    return round(scores["offensive"] + scores["hate"], 6)


class Rule(BaseModel):
    """Fires when all the conditions that it states hold."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1)
    action: Annotated[Action, AnyCase]
    label: Annotated[list[Label] | None, Several] = None
    min_abuse: Score | None = None
    min_offensive: Score | None = None
    min_hate: Score | None = None
    min_threat: Score | None = None
    min_doxxing: Score | None = None
    min_sexual: Score | None = None
    domain: Annotated[list[str] | None, Several] = None
    language: Annotated[list[Literal["zh", "en", "other"]] | None, Several] = None
    min_severity: int | None = Field(None, ge=1, le=3)
    category: Annotated[list[str] | None, Several] = None
    cloaked: bool | None = None
    meta: Annotated[Conditions | None, BeforeValidator(read_conditions)] = None

    def fires(
        self, record: Unveiled, label: Label | None, scores: Scores, domain: str | None, harms: Scores
    ) -> bool:
        return (
            (self.label is None or label in self.label)
            and (self.domain is None or domain in self.domain)
            and (self.language is None or record.language in self.language)
            and self._reached_by(scores)
            and self._harms_reached_by(harms or {})
            and self._borne_out_by(record.spans)
            and (self.meta is None or meets(record.meta, self.meta))
        )

    def _harms_reached_by(self, harms: Mapping[str, float]) -> bool:
        return (
            (self.min_threat is None or harms.get("threat", -1) >= self.min_threat)
            and (self.min_doxxing is None or harms.get("doxxing", -1) >= self.min_doxxing)
            and (self.min_sexual is None or harms.get("sexual", -1) >= self.min_sexual)
        )

    def _reached_by(self, scores: Scores) -> bool:
        if scores is None:
            return (self.min_abuse, self.min_offensive, self.min_hate) == (None, None, None)
        return (
            (self.min_abuse is None or abuse_score(scores) >= self.min_abuse)
            and (self.min_offensive is None or scores["offensive"] >= self.min_offensive)
            and (self.min_hate is None or scores["hate"] >= self.min_hate)
        )

    def _borne_out_by(self, spans: tuple[Span, ...]) -> bool:
        """One span must meet all three conditions. Group names and ordinary words (severity 0) meet none."""
        if (self.min_severity, self.category, self.cloaked) == (None, None, None):
            return True
        return any(
            span.category != NEUTRAL
            and span.severity >= (self.min_severity or 1)
            and (self.category is None or span.category in self.category)
            and self.cloaked in (None, span.cloak != OPEN)
            for span in spans
        )


class Policy(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    actions: Annotated[list[Action] | None, Several] = None
    default: Annotated[Action, AnyCase] = "allow"
    unassessed: Annotated[Action, AnyCase] = "review"
    quoted: Annotated[Action | None, AnyCase] = None  # review; left unset, it keeps out of the version
    rule: list[Rule] = Field(
        min_length=1
    )  # an empty file, as a failed save leaves, must not allow everything

    @model_validator(mode="after")
    def _names_tell_rules_apart(self) -> Self:
        names = [*RESERVED_NAMES, *(rule.name for rule in self.rule)]
        if taken := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"name: {taken!r} is taken; give each rule a name of its own")
        return self

    @model_validator(mode="after")
    def _actions_are_declared(self) -> Self:
        known = self.mild_to_harsh
        if odd := [each for each in known if not re.fullmatch(r"[\w-]{1,32}", each)]:
            raise ValueError(f"actions: {odd[0]!r} should be one word of up to 32 letters, digits, - or _")
        if len(set(known)) < len(known):
            raise ValueError("actions: name each action once")
        if known[0] != "allow" or tuple(each for each in known if each in ACTIONS) != ACTIONS:
            raise ValueError("actions: go from mild to harsh, with allow first and review before block")
        used = {"default": self.default, "unassessed": self.unassessed, "quoted": self.quoted or "review"}
        used |= {f"rule {number}: action": rule.action for number, rule in enumerate(self.rule, 1)}
        for place, action in used.items():
            if action not in known:
                choices = ", ".join(map(repr, known))
                raise ValueError(f"{place}: should be {choices}, or be added to `actions` (got {action!r})")
        return self

    @cached_property
    def mild_to_harsh(self) -> tuple[Action, ...]:
        """Every action. If `actions` leaves them out, allow and review come first, and block last."""
        actions = list(self.actions or ())
        if "allow" not in actions:
            actions.insert(0, "allow")
        if "review" not in actions:
            actions.insert(1, "review")
        return tuple(actions if "block" in actions else [*actions, "block"])

    @cached_property
    def version(self) -> str:
        return fingerprint(self.model_dump_json(exclude_none=True))

    def decide(
        self,
        record: Unveiled,
        label: Label | None,
        scores: Scores,
        domain: str | None,
        harms: Scores = None,
        quotes_abuse: bool = False,
    ) -> tuple[Action, str]:
        """The action and name of the first rule that fires. Padding a comment never earns a milder one."""
        fired = (rule for rule in self.rule if rule.fires(record, label, scores, domain, harms))
        first = next(fired, None)
        decision = (first.action, first.name) if first else (self.default, "default")
        harshness = self.mild_to_harsh.index
        if quotes_abuse and harshness(decision[0]) < harshness(self.quoted or "review"):
            decision = self.quoted or "review", "quoted-abuse"
        if record.unassessed and harshness(decision[0]) <= harshness(self.unassessed):
            return self.unassessed, "unassessed"
        return decision


def load_policy(path: Path | None = None) -> Policy:
    path = path or DEFAULT_POLICY
    try:
        policy = Policy.model_validate(read_toml(path))
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the more useful to hear of.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        keys = [f" {part + 1}" if isinstance(part, int) else f": {part}" for part in fault["loc"][:3]]
        known = Rule.model_fields if len(keys) > 1 else Policy.model_fields
        raise DecloakError(f"{path}{''.join(keys)}: {describe(fault, known)}") from None
    for warning in _likely_misspellings(policy):
        log.warning(f"{path}: {warning}")
    return policy


def _likely_misspellings(policy: Policy) -> list[str]:
    """Not errors, because users add domains and categories of their own."""
    return [
        f"rule {number}: {key}: {value!r} is not built in{hint}"
        for number, rule in enumerate(policy.rule, 1)
        for key, known in (("domain", DOMAINS), ("category", CATEGORIES))
        for value in getattr(rule, key) or ()
        if value not in known and (hint := did_you_mean(value, known, cutoff=0.7))
    ]
