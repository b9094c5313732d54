"""The manual's `sh` blocks run as written, and print what it shows.

A plain block shows output if it comes straight after an `sh` block, or after one line that ends in "says:" or
"prints:". It must then be all that one of those commands prints, or one whole paragraph, however its lines are
wrapped. When the search or a shipped base has changed, `python tests/test_manual.py` rewrites these blocks. Read the
text round them afterwards. A block that names a teacher is run only where Stockfish is installed, and what it prints is
not compared, since that depends on the version. So a fifth of its positions and games will do.
"""

import contextlib
import difflib
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest
from precedent.tools.cli.group import precedent
from precedent.tools.system.processes import find_program
from precedent.tools.uci.options import OPTIONS
from support import ROOT, run

PAGES = [
    "README.md",
    *(f"docs/{name}.md" for name in ("authoring", "cases", "comparing", "precedents", "retrieval", "training")),
]
EXAMPLE = re.compile(r"```sh\n(.*?)```(?:\s*(?:[^\n]*(?:says|prints):\s*)?```\n(.*?)```)?", re.DOTALL)


def outputs(text, with_teachers=False):
    """Run a page's commands in the current folder. Yield each output that it shows, with the real one most like it."""
    for name, content in re.findall(r"```toml\n# (\S+)\n(.*?)```", text, re.DOTALL):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")
    for block, shown in EXAMPLE.findall(text):
        has_teacher = "--teacher stockfish" in block
        if has_teacher and not find_program("stockfish"):
            continue
        if has_teacher and not with_teachers:
            block = re.sub(r"(--positions|--games) (\d+)", lambda found: f"{found[1]} {int(found[2]) // 5}", block)
        commands = re.findall(r"(?m)(?:^|/)precedent (.*)", block.replace("\\\n", ""))
        printed = [run(*shlex.split(command)).stdout for command in commands]
        assert all(printed)
        if shown and (with_teachers or not has_teacher):
            paragraphs = [paragraph for each in printed for paragraph in each.split("\n\n")]
            yield shown, max([*printed, *paragraphs], key=lambda each: likeness(shown, each))


def likeness(shown, printed):
    return difflib.SequenceMatcher(None, shown.split(), printed.split()).ratio()


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_work_and_print_what_is_shown(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    found = list(outputs(text))
    assert EXAMPLE.search(text) and (found or page not in ("README.md", "docs/authoring.md"))
    for shown, printed in found:
        assert shown.split() == printed.split(), "`python tests/test_manual.py` rewrites the output that is shown"
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})


def test_every_option_and_command_is_documented():
    manual = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    assert [option.name for option in OPTIONS if f"`{option.name}`" not in manual] == []
    assert [name for name in precedent.list_commands(None) if not re.search(rf"(precedent |`){name}\b", manual)] == []


def test_the_page_of_components_is_what_the_code_gives():
    made = subprocess.check_output([sys.executable, ROOT / "scripts" / "list_components.py"], text=True)
    assert made == (ROOT / "docs" / "components.md").read_text(encoding="utf-8")


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            content = (page.parent / name if name else page).read_bytes().decode(errors="replace")
            headings = {
                re.sub(r"[^\w -]", "", line).lower().replace(" ", "-") for line in re.findall(r"(?m)^#+ (.*)", content)
            }
            assert not anchor or anchor in headings, (page.name, name, anchor)


def refresh(page):
    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for shown, printed in list(outputs(text, with_teachers=True)):
            if shown.split() != printed.split():
                lines = (textwrap.fill(line, 130, break_on_hyphens=False) for line in printed.splitlines())
                text = text.replace(f"```\n{shown}```", "\n".join(["```", *lines, "```"]))
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    for each in sys.argv[1:] or PAGES:
        refresh(ROOT / each)
