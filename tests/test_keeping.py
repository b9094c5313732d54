"""Nothing of the user's is removed or overwritten unasked."""

import pytest
from click.testing import CliRunner
from precedent.tools.commands import case_options
from precedent.tools.commands.group import precedent
from support import ISOLANI, case_text, refusal, run_json, write_base


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_prune_removes_an_authored_case_only_if_it_is_named_or_confirmed(tmp_path, monkeypatch):
    cases = {name: case_text(when=["us.pawns@d4"], head='note = "Mine"') for name in "abcde"}
    base = write_base(tmp_path / "base", **cases, sound=case_text(when=["us.pawns@d4"], body="bonus = 1"))
    (tmp_path / "p.epd").write_text(f"{ISOLANI.removesuffix(' 0 10')} ce 20;")
    prune = ("prune", "p.epd", "--base", "base")

    def left():
        return " ".join(sorted(path.stem for path in base.glob("cases/*")))

    found = run_json(*prune)
    assert (found["cases"], [each["case"] for each in found["kept"]]) == ([], list("abcde"))
    assert "nothing is found against sound" in refusal(*prune, "--case", "a", "--case", "sound")
    assert "did you mean sound" in refusal(*prune, "--case", "suond")
    assert left() == "a b c d e sound"
    assert [each["case"] for each in run_json(*prune, "--case", "b")["cases"]] == ["b"]
    assert left() == "a c d e sound"
    monkeypatch.setattr(case_options, "at_terminal", lambda: True)
    assert "Removed 1 case" in CliRunner().invoke(precedent, prune, input="\nyes\nnone\n").stdout
    assert left() == "a d e sound"
    CliRunner().invoke(precedent, prune, input="no\nall\n")
    assert left() == "a sound"
