"""Measured tables. Each is kept in results/, and the docs' copy is generated from that file."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.tables import markdown_lines

ROOT = Path(__file__).parents[1]
RESULTS = Path(__file__).with_name("results")
_BLOCK = re.compile(r"(<!-- results: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def publish(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print the table, keep it, and refresh each `<!-- results: NAME -->` block."""
    cells = [[str(cell) for cell in row] for row in rows]
    print(*markdown_lines(header, cells), "", sep="\n", flush=True)
    RESULTS.mkdir(exist_ok=True)
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in [list(header), *cells])
    (RESULTS / f"{name}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")
    refresh_docs()


def kept_rows(name: str) -> list[dict[str, str]]:
    """A published table's rows by column, or none if it has not been measured."""
    if not (path := RESULTS / f"{name}.json").exists():
        return []
    header, *rows = json.loads(path.read_bytes())
    return [dict(zip(header, row, strict=True)) for row in rows]


def _filled(block: re.Match[str]) -> str:
    opening, name, closing = block.groups()
    if not (path := RESULTS / f"{name}.json").exists():
        return block.group()
    header, *rows = json.loads(path.read_bytes())
    return opening + "\n".join([*markdown_lines(header, rows), closing])


def refresh_docs() -> None:
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        page.write_text(_BLOCK.sub(_filled, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    refresh_docs()
