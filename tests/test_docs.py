import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("recipes/**/*.md")])
RESULTS = {path.stem: path for path in ROOT.glob("benchmarks/results/*.json")}
BLOCK = re.compile(r"<!-- results: (\S+) -->\n(.*?)<!-- end -->", re.DOTALL)
SOURCE_PATH = re.compile(r"`((?:agents|benchmarks|decloak|deploy|lexicons|pipeline|recipes|tests)/[\w./-]*)`")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", text_of(page), flags=re.DOTALL | re.MULTILINE)


def links_of(page):
    """The file and the anchor of each link into this repository."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    parts = (target.partition("#") for target in targets if "://" not in target)
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in parts]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def table_of(name):
    """Nothing, for a benchmark that has not been run."""
    if name not in RESULTS:
        return ""
    header, *rows = json.loads(RESULTS[name].read_bytes())
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *rows])


@each_page
def test_tables_equal_the_results_that_the_benchmarks_kept(page):
    blocks = BLOCK.findall(text_of(page))
    assert len(blocks) == text_of(page).count("<!-- results:")
    assert blocks == [(name, table_of(name)) for name, _ in blocks], "run `python -m benchmarks.results`"


def test_every_kept_result_is_shown():
    assert RESULTS
    assert RESULTS.keys() <= {name for page in PAGES for name, _ in BLOCK.findall(text_of(page))}


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


@each_page
def test_the_source_files_and_scripts_that_are_named_exist(page):
    modules = re.findall(r"python -m ((?:benchmarks|recipes|decloak)[\w.]*)", text_of(page))
    scripts = [module.replace(".", "/") for module in modules]
    scripts = [f"{each}.py" for each in scripts if not (ROOT / each / "__main__.py").exists()]
    assert [path for path in SOURCE_PATH.findall(text_of(page)) + scripts if not (ROOT / path).exists()] == []


def test_the_readme_links_every_page():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links_of(ROOT / "README.md")}
