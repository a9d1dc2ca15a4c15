import asyncio
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect, sync_playwright

from agents.outbox import Outgoing, open_outbox
from agents.topics import Topics, create_topics
from decloak.files.rows import read_rows
from decloak.settings import load_settings
from pipeline.records import Comment

HTML = '<img src=x onerror="window.ran=1"><script>window.ran=1</script></div><b>&amp;'
expect.set_options(timeout=30_000)


@pytest.fixture
def page():
    """A tab that fails the test on a script error, a refused resource or a request to another host."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        tab = browser.new_page()
        faults = []
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        tab.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        yield tab
        assert not faults
        assert tab.evaluate("window.ran") is None


def check(page, text):
    page.get_by_label("Comment", exact=True).fill(text)
    page.get_by_role("button", name="Check").click()


def test_a_typed_comment_is_explained_and_its_html_stays_text(serve, page):
    page.goto(serve())
    check(page, f"🙃{HTML}你就是个沙比")
    expect(page.locator("#written mark.cloak")).to_have_text(["沙比"])
    expect(page.locator("#restored")).to_have_text(f"🙃{HTML}你就是个傻逼")
    expect(page.locator("#attention")).to_have_text(f"🙃{HTML}你就是个沙比")
    expect(page.locator("#candidates li").first).to_contain_text("沙比 → 傻逼")
    expect(page.locator("#scores .number")).to_have_count(3)
    expect(page.locator("#result :is(img, script, b)")).to_have_count(0)
    expect(page.locator("#offline")).to_contain_text("--broker")


def test_the_page_asks_for_the_key(serve, page):
    page.goto(serve(api_key="secret"))
    page.get_by_label("API key").fill("secret")
    page.get_by_role("button", name="Unlock").click()
    check(page, "今天天气不错")
    expect(page.locator("#judgement")).to_contain_text("normal")
    expect(page.locator("#unlock")).to_be_hidden()


async def publish(settings, verdicts):
    topic = Topics.of(settings).labeled
    await create_topics(settings, [topic])
    async with open_outbox(settings) as outbox:
        await outbox.send(
            [Outgoing(topic, b"not a verdict"), *(Outgoing(topic, v.to_json()) for v in verdicts)]
        )


def test_live_verdicts_are_blurred_filtered_corrected_and_exported(
    serve, served_stages, kafka_broker, kafka_prefix, page, tmp_path
):
    kafka = {"broker": kafka_broker, "prefix": kafka_prefix}
    abuse = f"你就是个沙比{HTML}"
    earlier, later = served_stages.moderate([Comment("a", "今天天气不错"), Comment(HTML, abuse)])
    rows = page.locator("#feed li:has(time)")
    with ThreadPoolExecutor(1) as elsewhere:  # Playwright has this thread's event loop
        elsewhere.submit(asyncio.run, publish(load_settings(**kafka), [earlier])).result()
        page.goto(serve(**kafka))
        expect(rows).to_have_count(1)
        elsewhere.submit(asyncio.run, publish(load_settings(**kafka), [later])).result()
    expect(rows).to_have_count(2)
    expect(page.locator("#disguises")).to_contain_text("沙比 → 傻逼")
    expect(page.locator("#legend")).to_contain_text("normal 50%")

    for name, value, shown in [
        ("Label", "normal", "天气"),
        ("Action", "allow", "天气"),
        ("Cloak", "homophone", abuse),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text(shown)
        page.get_by_label(name, exact=True).select_option("")
        expect(rows).to_have_count(2)

    row = rows.first
    expect(row.locator(".abusive")).to_have_css("filter", "blur(5px)")
    expect(rows.last.locator(".abusive")).to_have_count(0)
    row.get_by_role("button", name="Show").click()
    expect(row.locator(".abusive")).to_have_css("filter", "none")

    row.get_by_role("button", name="Correct").click()
    for name, done in [("hate", "Saved as hate"), ("normal", "Saved as normal"), ("Reject 沙比", "rejected")]:
        row.get_by_role("button", name=name).click()
        expect(row.get_by_role("status")).to_contain_text(done)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export corrections").click()
    assert json.loads(download.value.path().read_bytes()) == {"id": HTML, "text": abuse, "label": "normal"}

    def export(name, *options):
        arguments = [
            "feedback",
            "--broker",
            kafka_broker,
            "--prefix",
            kafka_prefix,
            "--output",
            tmp_path / name,
        ]
        subprocess.run([sys.executable, "-m", "decloak", *arguments, *options], check=True)
        return [row.fields for row in read_rows(tmp_path / name)]

    assert export("labels.csv") == [{"id": HTML, "text": abuse, "label": "normal"}]
    assert export("a.jsonl", "--rewrites") == [{"id": HTML, "text": abuse, "surface": "沙比", "word": "傻逼"}]
