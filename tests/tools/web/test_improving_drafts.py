"""Finding a fault, fitting a draft and judging it, on the board."""

import functools
import re

from asking import FakePage
from precedent.tools.authoring.improving.setup import Setup
from precedent.tools.web import improving
from support import case_text, program, write_base


def test_a_finding_becomes_a_draft_that_is_fitted_and_judged(tmp_path, monkeypatch):
    rim = case_text(when=["us.queens"], body='[us]\nplace = [{ piece = "knight", on = "a,h", bonus = 250 }]')
    act = FakePage(write_base(tmp_path / "mine", rim=rim), tmp_path / "games")
    act.shared.setup = Setup.of(program("stockfish"), None)
    monkeypatch.setattr(improving, "diagnose", functools.partial(improving.diagnose, positions=1500, most=1))
    monkeypatch.setattr(improving, "fit_case", functools.partial(improving.fit_case, positions=600))
    assert "no longer there" in act("take_finding", finding="any")["error"]

    act("find_faults")
    found = act.finished("diagnosis")
    assert "The cause is your case rim" in found and found.count('data-game="fen:') == 3
    act("take_finding", finding=re.search('data-finding="(.*?)"', found)[1])
    act("judge_draft")
    assert f"Verdict: {act.draft['name']} helps." in act.finished("trial")

    act("open_draft", case="rim")
    act("fit_draft")
    assert "Use the best values" in act.finished("trial")
    assert "fit it again" in act("take_fit", text=rim.replace("250", "240"))["error"]
    act("take_fit")
    assert abs(int(re.search(r"bonus = (-?\d+)", act.draft["text"])[1])) < 15
    assert (tmp_path / "mine/cases/rim.toml").read_text() == rim
    act.shared.close()
