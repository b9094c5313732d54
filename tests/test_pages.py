import os
import re
import subprocess

import pytest
from support import ISOLANI, case_text, mock_engine, program, run, write_base

HOSTILE = "<img src=x onerror=alert(1)>"
FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking")
FLAGS += ("--disable-component-update", "--disable-sync")
# Run in the page, so that the browser says what it has laid out.
PROBE = """<script>
const drawn = (what) => [...document.querySelectorAll(what)].filter((e) => e.getBoundingClientRect().width > 50).length;
const counts = [".band", "polyline.estimate", "table", "figure > svg"].map(drawn);
document.title = ["drawn", ...counts, document.images.length].join(" ");
</script>"""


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
    browser, page = program("chromium"), tmp_path / "page.html"
    run(*command(kind, tmp_path), "--html", page)
    text = page.read_text(encoding="utf-8")
    assert not re.search(r'<script|<link|<img|href="[^#]|url\(', text)
    assert ("a&amp;b" if kind == "compare" else "&lt;img src=x") in text

    page.write_text(text + PROBE, encoding="utf-8")
    as_root = ("--no-sandbox",) if hasattr(os, "geteuid") and os.geteuid() == 0 else ()
    arguments = [browser, *FLAGS, *as_root, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
    shown = subprocess.run(arguments, capture_output=True, text=True, timeout=120).stdout
    *parts, images = map(int, re.search(r"<title>drawn (.*?)</title>", shown)[1].split())
    assert min(parts) >= 1
    assert images == 0
