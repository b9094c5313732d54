import html
import os
import re
import subprocess

import pytest
from support import ISOLANI, STORED, case_text, mock_engine, program, run, write_base

HOSTILE = "<img src=x onerror=alert(1)>"
FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking")
FLAGS += ("--disable-component-update", "--disable-sync")
# Run in the page, so that the browser says what it has laid out.
PROBE = """<script>
const wide = (what) => [...document.querySelectorAll(what)].some((e) => e.getBoundingClientRect().width > 50);
const parts = [".band", "polyline.estimate", "table", "figure > svg", ".track .bar"].filter(wide);
const fold = document.querySelector("details[open]"), height = fold?.offsetHeight;
fold?.querySelector("summary").click();
document.title = [...parts, ...(fold?.offsetHeight < height ? ["folds"] : [])].join(",").replace(".track ", "");
</script>"""


def drawn(page):
    text = page.read_text(encoding="utf-8")
    assert not re.search(r'<script|<link|<img|href="[^#]|url\(', text)
    page.write_text(text + PROBE, encoding="utf-8")
    as_root = ("--no-sandbox",) if hasattr(os, "geteuid") and os.geteuid() == 0 else ()
    profile = f"--user-data-dir={page.parent / 'profile'}"
    arguments = [program("chromium"), *FLAGS, *as_root, profile, "--dump-dom", page.as_uri()]
    shown = subprocess.run(arguments, capture_output=True, text=True, timeout=120).stdout
    return set(html.unescape(re.search(r"<title>(.*?)</title>", shown)[1]).split(","))


def command(kind, tmp_path):
    mock = f"{mock_engine('plain')},name={HOSTILE}"
    (tmp_path / "s.epd").write_text(f'{ISOLANI} bm Kh1; id "{HOSTILE}";\n{ISOLANI} am Kh1; id "other";')
    base = write_base(tmp_path / "mine", **{"a&b": case_text(when=["us.king"])})
    return {
        "match": ("match", "starter", mock, "--depth", 2, "--games", 6),
        "tournament": ("tournament", "starter", mock, mock_engine("plain"), "--depth", 2, "--games", 4),
        "compare": ("compare", base, "--games", 4, "--tc", 0.2, "--time-margin", 5, "--nodes", 100),
        "suite": ("suite", tmp_path / "s.epd", "--depth", 5),
    }[kind]


@pytest.mark.parametrize("kind", ["match", "tournament", "compare", "suite"])
def test_a_page_stands_alone_and_draws_its_curve_tables_and_boards(tmp_path, kind):
    page = tmp_path / "page.html"
    run(*command(kind, tmp_path), "--html", page)
    text = page.read_text(encoding="utf-8")
    assert ("a&amp;b" if kind == "compare" else "&lt;img src=x") in text

    assert drawn(page) >= {".band", "polyline.estimate", "table", "figure > svg"}


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        (("explain", ISOLANI), {"figure > svg", ".bar", "table", "folds"}),
        (("impact", "keen", "--nodes", 100, "--first", 200, "--games", 2), {"figure > svg", ".bar"}),
        (("index",), {".bar", "table", "folds"}),
        (("review", STORED / "game.pgn", "--nodes", 100), {"polyline.estimate", "figure > svg", "table"}),
    ],
)
def test_an_authors_page_has_its_boards_bars_and_folding_tree(tmp_path, words, parts):
    case = case_text(when=["us.pawns@d4 or us.pawns@e4"], head=f'note = "{HOSTILE}"', body='[us]\nmobility = "200%"')
    run(*words, "--base", write_base(tmp_path / "b", "compact", keen=case), "--html", tmp_path / "page.html")
    assert ("&lt;img src=x" in (tmp_path / "page.html").read_text(encoding="utf-8")) == (
        words[0] in ("explain", "review")
    )
    assert drawn(tmp_path / "page.html") >= parts
