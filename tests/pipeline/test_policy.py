import pytest
from structlog.testing import capture_logs

from pipeline.errors import DecloakError
from pipeline.policy import load_policy
from pipeline.records import Span, Unveiled

RULE = '[[rule]]\nname = "mine"\naction = "block"\n'


@pytest.fixture
def policy(tmp_path):
    def load(content):
        (tmp_path / "policy.toml").write_text(content, encoding="utf-8")
        return load_policy(tmp_path / "policy.toml")

    return load


def span(category="insult", severity=2, cloak="homophone"):
    return Span(0, 1, "x", "y", cloak, category, severity, 0.9)


def decide(
    policy, offensive=0.0, hate=0.0, *, spans=(), language="zh", domain="general", unassessed=None, meta=None
):
    record = Unveiled(
        id="1", text="x", unveiled="x", spans=tuple(spans), language=language, unassessed=unassessed,
        versions={}, source=None, processed_at=0, meta=meta or {},
    )  # fmt: skip
    if unassessed == "too_long":
        return policy.decide(record, None, None, None)
    scores = {"normal": 1 - offensive - hate, "offensive": offensive, "hate": hate}
    return policy.decide(record, max(scores, key=scores.get), scores, domain)


def test_the_default_policy_grows_harsher_with_the_score():
    actions = [decide(load_policy(), score)[0] for score in (0.02, 0.6, 1.0)]
    assert actions == ["allow", "review", "block"]


@pytest.mark.parametrize(
    ("condition", "fires", "does_not"),
    [
        ("min_abuse = 0.8", {"offensive": 0.7, "hate": 0.1}, {"offensive": 0.79}),
        ("min_hate = 0.5", {"hate": 0.5}, {"offensive": 0.9}),
        ("min_offensive = 0.5", {"offensive": 0.5}, {"hate": 0.9}),
        ('label = "Hate"', {"hate": 0.9}, {"offensive": 0.9}),
        ('domain = ["race", "gender"]', {"domain": "gender"}, {"domain": "region"}),
        ('language = "en"\nmin_abuse = 0.5', {"language": "en", "hate": 0.6}, {"language": "en"}),
        ('meta = { room = "kids" }', {"meta": {"Room": "Kids "}}, {"meta": {"room": "kids2"}}),
        ("meta.user.level = [0, 1]", {"meta": {"user": {"level": "1.0"}}}, {"meta": {"user": 1}}),
        ('meta."user.new" = true', {"meta": {"user.new": "TRUE"}}, {"meta": {"user": {"new": None}}}),
        ('meta.tags = "live"', {"meta": {"tags": ["a", "live"]}}, {"meta": {"tags": []}}),
        ("meta.fans = { min = 1, max = 9 }", {"meta": {"fans": "9"}}, {"meta": {"fans": 10}}),
        ("meta.fans.max = 9", {"meta": {"fans": 0}}, {"meta": {"fans": "many"}}),
        ("meta = { a = 1, b = 2 }", {"meta": {"a": 1, "b": 2}}, {"meta": {"a": 1}}),
        (f"meta.user = {2**62}", {"meta": {"user": 2**62}}, {"meta": {"user": 2**62 + 1}}),
        ("min_severity = 3", {"spans": [span(severity=3)]}, {"spans": [span()]}),
        ("cloaked = true", {"spans": [span()]}, {"spans": [span(cloak="none")]}),
        ("cloaked = true", {"spans": [span()]}, {"spans": [span("neutral", 2), span(severity=0)]}),
        (
            'category = "slur"\nmin_severity = 3',
            {"spans": [span("slur", 3)]},
            {"spans": [span("slur", 2), span("insult", 3)]},
        ),
    ],
)
def test_a_rule_fires_only_when_all_its_conditions_hold(policy, condition, fires, does_not):
    assert decide(policy(RULE + condition), **fires) == ("block", "mine")
    assert decide(policy(RULE + condition), **does_not) == ("allow", "default")


def test_the_first_rule_that_fires_decides(policy):
    lenient = policy('[[rule]]\nname = "english"\naction = "allow"\nlanguage = "en"\n' + RULE)
    assert decide(lenient, language="en") == ("allow", "english")
    assert decide(lenient) == ("block", "mine")


def test_padding_never_earns_a_milder_action(policy):
    mine = policy(RULE + 'min_abuse = 0.9\n[[rule]]\nname = "rest"\naction = "allow"')
    assert decide(mine, unassessed="too_long") == ("review", "unassessed")
    assert decide(mine, 0.1, unassessed="language") == ("review", "unassessed")
    assert decide(mine, 0.95, unassessed="language") == ("block", "mine")


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ('["Hide"]', ("hide", "mine")),
        ('["hide", "block", "ban"]', ("hide", "mine")),
        ('["allow", "hide", "review", "block"]', ("review", "unassessed")),
    ],
)
def test_a_further_action_is_as_harsh_as_its_place_in_the_list(policy, actions, expected):
    hiding = policy(f"actions = {actions}\n" + RULE.replace("block", "hide"))
    assert decide(hiding) == ("hide", "mine")
    assert decide(hiding, unassessed="language") == expected


def test_a_misspelt_domain_gets_a_warning_and_a_new_one_does_not(policy):
    with capture_logs() as logs:
        policy(RULE + 'domain = ["rase", "age", "gender"]')
    (warning,) = logs
    assert warning["event"].endswith("rule 1: domain: 'rase' is not built in; did you mean 'race'?")


def test_the_version_follows_the_meaning_and_not_the_layout(policy):
    assert policy(RULE).version == policy("\ufeff# a note\r\n" + RULE).version
    assert policy(RULE).version != policy(RULE + "min_hate = 0.5").version


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RULE + "min_hat = 0.5", "rule 1: min_hat: unknown key; did you mean 'min_hate'"),
        (RULE + "min_abuse = 90", "rule 1: min_abuse: should be less than or equal to 1"),
        (RULE + 'label = "toxic"', "rule 1: label: should be 'normal', 'offensive' or 'hate'"),
        (RULE.replace("block", "ban"), "rule 1: action: should be 'allow'"),
        ('default = "hide"\n' + RULE, "default: should be .* or be added to `actions`"),
        ('actions = ["block", "review"]\n' + RULE, "actions: go from mild to harsh"),
        ('actions = ["hide", "Hide"]\n' + RULE, "actions: name each action once"),
        ('actions = ["[red] it"]\n' + RULE, "actions: .* should be one word"),
        (RULE + 'meta = "kids"', "rule 1: meta: should name fields"),
        (RULE + "meta.room = []", "rule 1: meta: room: should be a value"),
        (RULE + "meta.fans = { min = 9, max = 1 }", "rule 1: meta: fans: min and max"),
        (RULE + "meta.fans = { min = 1, mx = 9 }", "rule 1: meta: fans: a range holds only"),
        (RULE.replace("rule", "rules"), "rules: unknown key; did you mean 'rule'"),
        (RULE + RULE, "name: 'mine' is taken"),
        (RULE + "min_abuse = ", "not valid TOML"),
        ("schema = 2\n" + RULE, "schema: this release reads schema 1"),
        ("", "rule: is missing"),
    ],
)
def test_a_mistake_is_reported_with_its_key(policy, content, message):
    with pytest.raises(DecloakError, match=f"policy.toml: {message}"):
        policy(content)
