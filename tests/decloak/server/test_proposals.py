import re

import pytest
from playwright.sync_api import expect

from decloak.feedback import RejectedRewrite
from decloak.proposals import ExampleSource, Proposal
from decloak.review import proposals
from lexicons.loader import load_lexicon
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from tests.support.outside import wait_for
from tests.support.verdicts import verdict

HTML = '<img src=x onerror="window.ran=1">'
PROPOSED = [
    Proposal(
        surface="犬荚",
        word="全家",
        cloak="homophone",
        count=12,
        allowed=9,
        trend=2.5,
        examples=(f"你犬荚{HTML}",),
    ),
    Proposal(surface="咕呱人", word="顾家人", count=8, allowed=1, trend=1, examples=("咕呱人滚",)),
    Proposal(surface="z*(b", word=None, count=5, allowed=5, trend=0.5, examples=("a Z*(B b",)),
]


@pytest.fixture
def site(tmp_path, review):
    review.write(proposals.add, [(each, [ExampleSource("1", None)]) for each in PROPOSED])
    (tmp_path / "site.csv").write_text("# our words\n")
    return ["bundled", str(tmp_path / "site.csv")]


def address(proposal):
    return f"/v1/proposals/{proposals.key_of(proposal)}"


def waiting(api):
    return [each["surface"] for each in api.get("/v1/proposals").json()["proposals"]]


def test_an_accepted_disguise_is_restored_by_stages_that_are_running(
    serve, client, sqlite_url, site, tmp_path
):
    api = client(serve(database=sqlite_url, lexicon=site))
    worker = Stages(PipelineSettings(profile="fast", lexicon=site))

    def unveiled(text):
        return worker.unveil([Comment("1", text)])[0].unveiled

    assert unveiled("你犬荚都不得好死") == "你犬荚都不得好死"
    for _ in range(2):
        assert api.post(address(PROPOSED[0]), json={"state": "accepted"}).json()["state"] == "accepted"
    assert (tmp_path / "site.csv").read_text(encoding="utf-8").count("犬荚") == 1
    wait_for(lambda: unveiled("你犬荚都不得好死") == "你全家都不得好死")
    assert waiting(api) == ["咕呱人", "z*(b"]


def test_a_proposal_that_cannot_be_written_goes_on_waiting(serve, client, sqlite_url, site, tmp_path):
    def refusal(api, **choice):
        answer = api.post(address(PROPOSED[0]), json={"state": "accepted", **choice})
        assert "犬荚" in waiting(api)
        return answer.status_code, answer.json()["error"]["code"]

    assert refusal(client(serve(database=sqlite_url))) == (409, "no_lexicon")
    api = client(serve(database=sqlite_url, lexicon=site))
    for choice in ({"word": "全" * 40}, {"category": "nuetral"}, {"severity": 9}, {"state": "maybe"}):
        assert refusal(api, **choice) == (400, "bad_record")
    (tmp_path / "site.csv").unlink()
    assert refusal(api) == (409, "lexicon_not_written")
    assert api.post("/v1/proposals/none", json={"state": "rejected"}).status_code == 404


def test_a_moderator_accepts_corrects_and_rejects_on_the_page(serve, sqlite_url, site, review, page):
    for at, text in enumerate(["包装比较好", "这个包装比较结实", "外包装比较旧"]):
        review.add(stored := verdict(str(at), text=text))
        review.decide(
            stored, "allow", rejected=(RejectedRewrite(text.index("装"), text.index("较"), "装逼"),)
        )
    page.goto(serve(database=sqlite_url, lexicon=site))
    page.get_by_role("link", name="New words").click()
    rows, headings = page.locator(".proposal"), page.locator(".proposal h3")
    expect(headings).to_have_text(["包装比较", "犬荚 → 全家", "咕呱人 → 顾家人", "z*(b"])
    expect(rows.nth(1)).to_contain_text(
        re.compile("rising ×2.5.*In 12 comments, of which 9 were allowed.*<img")
    )
    expect(rows.last.locator("mark")).to_have_text("Z*(B")

    rows.last.get_by_role("button", name="Reject").click()
    expect(rows).to_have_count(3)
    page.get_by_role("button", name="Take it back").click()
    expect(rows).to_have_count(4)
    coinage = rows.filter(has_text="咕呱人")
    coinage.get_by_label("Stands for").fill("全 家")
    coinage.get_by_role("button", name="Accept").click()
    expect(coinage.get_by_role("alert")).to_contain_text("a space between Chinese characters")
    coinage.get_by_label("Stands for").fill("")
    coinage.get_by_label("Category").select_option("slur")
    for left, row in ((3, coinage), (2, rows.first)):
        row.get_by_role("button", name="Accept").click()
        expect(rows).to_have_count(left)

    lexicon = load_lexicon(site)
    assert [each.category for each in lexicon.entries if each.word in ("咕呱人", "顾家人")] == ["slur"]
    assert "包装比较" in lexicon.allowed


def test_the_view_is_in_chinese_fits_a_phone_and_says_why_nothing_can_be_accepted(
    serve, sqlite_url, site, new_page
):
    page = new_page(locale="zh-CN", viewport={"width": 360, "height": 700})
    page.goto(f"{serve(database=sqlite_url)}/#proposals")
    expect(page.locator(".proposal").first).to_contain_text("出现在 12 条评论中，其中 9 条已放行。")
    expect(page.get_by_role("button", name="采纳").first).to_be_disabled()
    expect(page.locator("#proposals-note")).to_contain_text("--lexicon")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
