"""The manual's `sh` blocks run as written."""

import re
import shlex

import pytest
from precedent.cbr.features import FEATURE_NAMES
from precedent.tools.uci.options import OPTIONS
from support import ROOT, run


@pytest.mark.parametrize("page", ["README.md", "docs/cases.md", "docs/comparing.md", "docs/training.md"])
def test_the_commands_work(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for name, content in re.findall(r"```toml\n# (\S+)\n(.*?)```", text, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    commands = re.findall(r"(?m)(?:^|/)precedent (.*)", blocks)
    assert commands
    for command in commands:
        assert run(*shlex.split(command)).stdout


def test_every_option_and_feature_is_documented():
    uci, cases = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("uci.md", "cases.md"))
    assert [option.name for option in OPTIONS if f"`{option.name}`" not in uci] == []
    assert [name for name in FEATURE_NAMES if not re.search(rf"[`.]{name.split('.')[-1]}[`@]", cases)] == []
