"""A shadow run's disagreements on the routes, the page and the command line, from verdicts made to order."""

import csv
import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from decloak.cli import app
from decloak.review import erasure
from decloak.review.items import item_key
from decloak.server import shadow_routes
from pipeline.records import now_ms
from tests.support.outside import wait_for
from tests.support.pages import FAINT_TEXTS, HTML, PHONE
from tests.support.verdicts import CLOAKED, at, verdict

FORMULA = "=1+1 " + HTML
# By id: the live action, and the shadow's.
ACTIONS = {
    "same": ("allow", "allow"),
    "missed": ("allow", "block"),
    "doubted": ("review", "allow"),
    "blocked": ("block", "allow"),
}


def pair(offset, id, live, shadow, timestamp=None):
    own = {"source": at(offset, timestamp), **({"text": FORMULA} if id == "missed" else {})}
    return verdict(id, live, **own), verdict(id, shadow, versions={"model": "new"}, **own)


@pytest.fixture
def send(kafka, kafka_prefix):
    topics = [f"{kafka_prefix}.{end}" for end in ("labeled", "shadow.next", "shadow.next.dead")]
    for topic in topics:
        kafka.create(topic, 2)

    def send(*pairs):
        for topic, verdicts in zip(topics, zip(*pairs, strict=True), strict=False):
            kafka.send(topic, [each.to_json() for each in verdicts if each])

    return send


@pytest.fixture
def url(serve, send, kafka, kafka_prefix, sqlite_url):
    pairs = [pair(offset, id, *actions) for offset, (id, actions) in enumerate(ACTIONS.items())]
    old = pair(10, "old", "allow", "block", now_ms() - 3 * 86_400_000)
    only_live, only_shadow = (
        (pair(11, "a", "block", "allow")[0], None),
        (None, pair(12, "b", "allow", "block")[1]),
    )
    send(*pairs, pairs[1], old, only_live, only_shadow)
    kafka.send(f"{kafka_prefix}.shadow.next", [b"no verdict"])
    samples = {"keep_allowed": 0, "check_allowed": 0, "check_blocked": 0}
    return serve(broker=kafka.address, prefix=kafka_prefix, partitions=1, database=sqlite_url, **samples)


def compared(api, **query):
    def ask():
        response = api.get("/v1/shadows/next", params={"max_age": 3600} | query).raise_for_status()
        return response.status_code == 200 and response.json()

    return wait_for(ask)


def decide(api, id, action):
    item = item_key(pair(0, id, "allow", "allow")[0])
    return api.post("/v1/decisions", json={"item": item, "action": action}).raise_for_status().json()


def test_the_routes_and_the_command_agree_on_what_changed_and_who_was_right(
    url, client, kafka, kafka_prefix, tmp_path
):
    api = client(url)
    assert api.get("/v1/shadows").json() == {"shadows": ["next"]}
    first = compared(api)
    assert [first[name] for name in ("compared", "changed", "no_earlier_verdict")] == [4, 3, 1]
    assert (first["versions"], first["right"]["undecided"]) == ({"model": [["test", "new"]]}, 3)
    assert compared(api, since="7d")["changed"] == 4

    decide(api, "missed", "block")
    decide(api, "doubted", "block")
    mistake = decide(api, "blocked", "allow")
    assert compared(api)["right"] == {"before": 1, "after": 2, "neither": 0, "undecided": 0}
    api.post(f"/v1/decisions/{mistake['decision']}/undo").raise_for_status()
    served = compared(api)
    assert served["right"] == {"before": 1, "after": 1, "neither": 0, "undecided": 1}
    for filters, ids in [({"right": "before"}, ["doubted"]), ({"before": "allow"}, ["missed"])]:
        assert [each["id"] for each in compared(api, **filters)["changes"]] == ids
    assert compared(api, limit=1, offset=2)["changes"] == served["changes"][2:]

    wait_for(lambda: len(kafka.values(f"{kafka_prefix}.decisions")) == 4)
    options = ["--broker", kafka.address, "--prefix", kafka_prefix, "--since", "24h", "--shadow", "next"]
    for form in ("jsonl", "csv"):
        changes = tmp_path / f"changes.{form}"
        result = CliRunner().invoke(app, ["replay", "--compare", *options, "--changes", str(changes)])
        printed = json.loads(result.stdout)
        assert all(printed[name] == served[name] for name in printed.keys() - {"schema", "examples"})
        exported = api.get("/v1/shadows/next/changes", params={"format": form}).content
        assert sorted(exported.splitlines()) == sorted(changes.read_bytes().splitlines())
    rows = {row["id"]: row for row in csv.DictReader(changes.read_text("utf-8-sig").splitlines())}
    missed = [rows["missed"][name] for name in ("text", "before_action", "after_action", "right")]
    assert len(rows) == 3 and missed == [f"'{FORMULA}", "allow", "block", "after"]

    part = json.loads(CliRunner().invoke(app, ["replay", *options, "--offsets", "0:2"]).stdout)
    assert (part["compared"], part["changed"]) == (2, 1)
    unknown = CliRunner().invoke(app, ["replay", *options[:-1], "nxet"])
    assert unknown.exit_code == 1 and "only next" in unknown.stderr


def test_a_comparison_holds_still_until_it_is_too_old_and_never_shows_what_was_erased(
    url, client, send, review, monkeypatch
):
    api = client(url)
    monkeypatch.setattr(shadow_routes, "WAIT_SECONDS", 0)
    assert api.get("/v1/shadows/next").status_code == 202
    assert compared(api)["changed"] == 3
    send(*(pair(20 + number, f"later {number}", "allow", "review") for number in range(450)))
    assert compared(api)["changed"] == 3
    assert compared(api, max_age=0)["changed"] == 453

    review.write(erasure.forget, "comment", "missed", review.settings)
    exported = [json.loads(line)["id"] for line in api.get("/v1/shadows/next/changes").text.splitlines()]
    assert len(set(exported)) == len(exported) == 452 and "missed" not in exported
    assert compared(api, after="block")["changes"] == []


def test_bad_requests_about_shadows_are_refused_with_the_reason(url, client, serve):
    api = client(url)
    for path, status in [
        ("other/changes", 404),
        ("next.dead/changes", 404),
        ("next?since=yesterday", 400),
        ("next?right=both", 400),
        ("next/changes?format=xlsx", 400),
    ]:
        assert api.get(f"/v1/shadows/{path}").status_code == status, path
    assert client(serve()).get("/v1/shadows").json()["error"]["code"] == "no_broker"


def test_a_moderator_settles_a_disagreement_on_the_page(url, send, new_page):
    live, shadow = pair(20, "restored", "review", "review")
    send((replace(live, text=CLOAKED["text"], unveiled=CLOAKED["text"]), replace(shadow, **CLOAKED)))
    page = new_page(**PHONE)
    page.goto(url)
    page.get_by_role("link", name="Shadow runs").click()
    rows = page.locator(".change")
    expect(rows).to_have_count(4)
    expect(rows.filter(has_text="沙比").locator(".side").last).to_contain_text("你就是个傻逼")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    assert page.evaluate(FAINT_TEXTS) == []

    page.get_by_role("link", name="allow → block").click()
    expect(rows).to_have_count(1)
    page.reload()
    expect(rows).to_have_text([re.compile(re.escape(FORMULA))])
    rows.get_by_role("button", name="Decide").click()
    rows.get_by_role("button", name="Block", exact=True).click()
    expect(rows.locator(".won")).to_contain_text("Shadow")
    expect(rows.get_by_role("button", name="Correct")).to_be_focused()
    expect(page.locator("#shadow-figures dd")).to_have_text(["4 (80%)", "0", "1", "3"])

    send(pair(21, "later", "allow", "block"))
    page.get_by_role("button", name="Compare again").click()
    expect(rows).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export JSON Lines").click()
    assert len(download.value.path().read_bytes().splitlines()) == 5
