import json
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from agents.broker.java import JavaBroker
from decloak.files.labelled import LabelledFile
from decloak.review import moderators, views
from decloak.server.live import SHOWN_VERDICTS
from decloak.server.page_routes import PAGE
from tests.support.outside import wait_for
from tests.support.pages import FAINT_TEXTS, HTML, PHONE
from tests.support.verdicts import CLOAKED, FIELDS, verdict

KIND = "今天天气不错"


@pytest.fixture
def url(serve, sqlite_url):
    return serve(database=sqlite_url, **FIELDS)


def check(page, text):
    page.get_by_label("Comment", exact=True).fill(text)
    with page.expect_response("**/internal/explain"):
        page.get_by_role("button", name="Check").click()
    expect(page.locator("#check-status")).to_be_empty()


def expect_item(page, id):
    expect(page.locator("#item[aria-busy=false]")).to_have_attribute("data-id", id)


def export(page):
    page.get_by_role("link", name="Live").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export corrections").click()
    return download.value.path()


def decided(review):
    return [(each["id"], each["action"], each["label"]) for each in review.unpublished("decisions")]


def test_one_key_decides_and_the_next_item_appears(url, review, page):
    review.add(verdict("p", "allow", text=f"parent {HTML}"), verdict("earlier", "block", author=HTML))
    review.add(verdict("1", abuse=0.8, author=HTML, parent="p", thread=HTML, **CLOAKED))
    review.add(*(verdict(str(number), abuse=0.8 - number / 100) for number in range(2, 9)))
    page.goto(url)
    expect_item(page, "1")
    for shown in (
        f"parent {HTML}",
        "你就是个傻逼",
        "“沙比” looks like a disguise for “傻逼”",
        "in 30 days: 1",
    ):
        expect(page.locator("#item")).to_contain_text(shown)
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#waiting li")).to_have_text([re.compile("comment 7"), re.compile("comment 8")])

    for key in ("r", "n", *"a bad one", "Enter"):
        page.keyboard.press(key)
    for key, following in zip("1bsu3ua", "2343434", strict=True):
        page.keyboard.press(key)
        expect_item(page, following)
    page.reload()
    expect_item(page, "4")
    expect(page.locator("#progress dd")).to_have_text(["5", "3", "3"])
    undone = [("3", "block", "hate"), ("3", "review", None)]
    assert decided(review) == [("1", "allow", "normal"), ("2", "block", None), *undone, ("3", "allow", None)]
    first = review.unpublished("decisions")[0]
    assert (first["note"], first["rejected"]) == ("a bad one", [{"start": 4, "end": 6, "word": "傻逼"}])


def test_a_save_that_fails_stays_visible_through_a_reload_until_it_is_made(url, review, page):
    review.add(verdict("1", abuse=0.8), verdict("2"))
    page.goto(url)
    expect_item(page, "1")
    page.route("**/v1/decisions", lambda route: route.abort())
    page.keyboard.press("b")
    expect_item(page, "2")
    page.reload()
    expect(page.locator("#unsaved")).to_contain_text("The server does not answer")
    assert decided(review) == []
    page.unroute("**/v1/decisions")
    expect(page.locator("#unsaved")).to_be_hidden()
    assert decided(review) == [("1", "block", None)]

    expect_item(page, "2")
    review.decide(verdict("2"), "block", "local")
    page.keyboard.press("a")
    expect(page.locator("#unsaved")).to_contain_text("already decided")
    expect(page.locator("#item")).to_contain_text("The queue is empty")
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("#unsaved")).to_be_hidden()


def test_a_wrong_key_is_said_to_be_wrong_whatever_its_letters(url, review, page):
    key = review.write(moderators.add, "小王")
    page.goto(url)
    for wrong in ("wrong", "密钥"):
        page.get_by_label("API key").fill(wrong)
        page.get_by_role("button", name="Unlock").click()
        expect(page.locator("#unlock")).to_contain_text("not accepted")
    page.reload()
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    expect(page.locator("#who")).to_have_text("小王")
    review.write(moderators.remove, "小王")
    expect(page.locator("#unlock")).to_be_visible()


def test_an_offender_leads_to_their_comments_and_an_appeal_is_filed_from_one(url, review, page):
    review.add(*(verdict(f"{HTML}{number}", "block", author=HTML, thread=HTML) for number in range(6)))
    page.goto(f"{url}#authors")
    expect(page.locator("#threads")).to_contain_text("happening now")
    page.locator("#offenders").get_by_role("link", name=HTML).click()
    page.get_by_role("link", name=f"{HTML}3").click()
    page.get_by_label("Reason for the appeal").fill(HTML)
    page.get_by_role("button", name="Appeal").click()
    expect(page.locator(".timeline li")).to_have_count(2)
    page.get_by_role("link", name="Queue").click()
    expect(page.locator("#item")).to_contain_text(f"Appealed: “{HTML}”")


def test_a_typed_comment_is_explained_and_only_its_last_label_is_exported(url, page):
    page.goto(f"{url}#check")
    check(page, "好" * 10_001)
    expect(page.locator("#candidates")).to_have_text(
        "It is too long to be read, so nothing in it was checked."
    )
    text = f"🙃{HTML} 你就是个沙比"
    for label in ("hate", "normal"):
        check(page, text)
        page.get_by_role("button", name=label).click()
        expect(page.locator("#correct")).to_contain_text(f"Saved as {label}")
    expect(page.locator("#written mark.cloak")).to_have_text(["沙比"])
    expect(page.locator("#restored")).to_have_text(text.replace("沙比", "傻逼"))
    expect(page.locator("#attention")).to_have_text(text)
    expect(page.locator("#result :is(img, script, b)")).to_have_count(0)
    row = json.loads(export(page).read_bytes())
    assert (row["text"], row["label"]) == (text, "normal")


def test_live_verdicts_are_blurred_filtered_corrected_and_exported(serve, kafka, kafka_prefix, page, client):
    labeled, rows = f"{kafka_prefix}.labeled", page.locator("#feed .verdict")
    kafka.create(labeled, 1)
    kafka.send(labeled, [b"not a verdict", verdict("a", "allow", text=KIND).to_json()])
    url = serve(broker=kafka.address, prefix=kafka_prefix, partitions=1)
    page.goto(f"{url}#live")
    expect(rows).to_have_count(1)
    kafka.send(labeled, [verdict(HTML, "hide", **CLOAKED).to_json()])
    expect(page.locator("#disguises")).to_contain_text("沙比 → 傻逼")
    expect(page.locator("#legend")).to_contain_text("normal 50%")
    for name, value, shown in [
        ("Label", "normal", KIND),
        ("Action", "hide", "沙比"),
        ("Cloak", "homophone", "沙比"),
    ]:
        page.locator("#filters").get_by_label(name).select_option(value)
        page.reload()
        expect(rows).to_have_text([re.compile(shown)])
        page.locator("#filters").get_by_label(name).select_option("")
        expect(rows).to_have_count(2)

    expect(rows.first.locator(".abusive")).to_have_css("filter", "blur(5px)")
    rows.first.get_by_role("button", name="Correct").click()
    expect(rows.first.locator(".abusive")).to_have_css("filter", "none")
    rows.first.get_by_role("button", name="Reject 沙比").click()
    expect(rows.first).to_contain_text("Rewrite rejected")
    rows.last.get_by_role("button", name="Correct").click()
    rows.last.get_by_role("button", name="Block as hate").click()
    expect(rows.last).to_contain_text("✓ block")
    page.reload()
    expect(page.locator("#feed .corrected")).to_have_text([re.compile(KIND)])

    for text in ("", "好" * 10_001):
        client(url).post(
            "/v1/feedback", json={"id": "unusable", "text": text, "label": "normal", "note": "n"}
        )
    assert kafka.values(f"{kafka_prefix}.feedback")[-1]["note"] == "n"
    path = export(page)
    assert [json.loads(line) for line in path.read_bytes().splitlines()] == [
        {
            "id": HTML,
            "text": CLOAKED["text"],
            "label": None,
            "rejected": [{"start": 4, "end": 6, "surface": "沙比", "word": "傻逼"}],
        },
        {"id": "a", "text": KIND, "label": "hate"},
    ]
    assert len(list(LabelledFile(path=path).read(pytest.fail))) == 2
    assert [each["id"] for each in wait_for(lambda: kafka.values(f"{kafka_prefix}.decisions"))] == ["a"]


def test_rows_go_on_arriving_after_a_touch_and_do_not_take_the_focus(url, client, new_page):
    api, phone = client(url), new_page(**PHONE)
    api.post("/v1/moderate", json={"id": "first", "text": KIND})
    phone.goto(f"{url}#live")
    for name in ("Correct", "Allow as normal"):
        phone.get_by_role("button", name=name, exact=True).tap()
    correct = phone.locator("#feed .corrected").get_by_role("button", name="Correct")
    correct.focus()
    api.post("/v1/moderate", json=[f"{KIND} {number}" for number in range(SHOWN_VERDICTS + 10)])
    expect(phone.locator("#feed .verdict")).to_have_count(SHOWN_VERDICTS + 1)
    expect(correct).to_be_focused()


def test_a_kafka_outage_gets_a_banner_and_holds_nothing_up(java, serve, review, sqlite_url, page):
    with closing(JavaBroker()) as broker:
        broker.start()
        page.goto(f"{serve(broker=broker.address, database=sqlite_url, partitions=1)}#check")
        check(page, KIND)
        expect(page.locator("#banners")).to_be_empty()
        broker.stop(abruptly=True)
        for _ in range(8):  # more than a browser has connections
            page.get_by_role("button", name="normal").click()
        check(page, "明天预计会下雨")
        expect(page.locator("#written")).to_have_text("明天预计会下雨")
        expect(page.get_by_role("alert").filter(has_text="Kafka")).to_contain_text("Waiting to be sent: 8")
        broker.start()
        expect(page.locator("#banners")).to_be_empty(timeout=120_000)
        wait_for(lambda: not review.read(views.progress, "local", 0)["unpublished"])


def test_with_the_queue_off_the_page_says_so_and_still_checks(serve, page):
    page.goto(serve(database="off"))
    expect(page.locator("#banners")).to_contain_text("The queue is off")
    check(page, KIND)
    expect(page.locator("#judgement")).to_contain_text("normal")


@pytest.mark.parametrize(
    ("scheme", "locale", "title"), [("light", "en-GB", "Review queue"), ("dark", "zh-CN", "审核队列")]
)
def test_every_view_fits_a_phone_and_can_be_read(url, review, client, new_page, scheme, locale, title):
    long = "w" * 150
    review.add(*(verdict(f"{long}{n}", author=long, thread=long, parent=long, **CLOAKED) for n in range(6)))
    client(url).post("/v1/moderate", json=[KIND, f"{long} 你就是个沙比"])
    phone = new_page(**PHONE, color_scheme=scheme, locale=locale)
    views = {
        "queue": "#waiting li",
        "live": "#feed .verdict",
        f"authors?author={long}": ".stored",
        f"history?id={long}0": ".timeline",
    }
    for view, drawn in (views | {"check": "#scores .bar"}).items():
        phone.goto(f"{url}#{view}")
        if view == "check":
            phone.locator("#comment").fill("你就是个沙比")
            phone.keyboard.press("Enter")
        expect(phone.locator(drawn).first).to_be_visible()
        assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"], view
        assert phone.evaluate(FAINT_TEXTS) == []
    expect(phone.locator("#queue-title")).to_have_text(title)
    phone.locator("#language").tap()
    expect(phone.locator("#queue-title")).not_to_have_text(title)


def test_every_sentence_has_its_chinese_with_the_same_blanks():
    chinese = dict(
        re.findall(r'"([^"\n]+)":\s+"([^"\n]+)"', (PAGE / "chinese.js").read_text(encoding="utf-8"))
    )
    sources = "".join(path.read_text(encoding="utf-8") for path in PAGE.iterdir())
    used = re.findall(r'\bt\(\s*"([^"]+)"|data-t>([^<]+)<|(?:aria-label|placeholder)="([^"]+)"', sources)
    assert len(used) > 150 and {"".join(each) for each in used} - chinese.keys() == set()
    for english, translated in chinese.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", translated))
