"""The manual's `sh` blocks run as written."""

import re
import shlex
import subprocess
import sys

import pytest
from precedent.tools.cli.group import precedent
from precedent.tools.uci.options import OPTIONS
from support import ROOT, run


@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"docs/{name}.md" for name in ("authoring", "cases", "comparing", "precedents", "training"))],
)
def test_the_commands_work(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"```toml\n# (\S+)\n(.*?)```", text, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    commands = re.findall(r"(?m)(?:^|/)precedent (.*)", blocks)
    assert commands
    for command in commands:
        assert run(*shlex.split(command)).stdout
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
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            content = (page.parent / name if name else page).read_bytes().decode(errors="replace")
            headings = {
                re.sub(r"[^\w -]", "", line).lower().replace(" ", "-") for line in re.findall(r"(?m)^#+ (.*)", content)
            }
            assert not anchor or anchor in headings, (page.name, name, anchor)
