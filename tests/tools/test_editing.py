"""Making and changing a base from the command line."""

import errno
import json
import os
import random
import subprocess
import tomllib
from pathlib import Path

import chess
import jsonschema
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from precedent.casebase.formats import files
from precedent.casebase.formats.cases import CaseKeys, case_schema, read_case
from precedent.casebase.formats.document import TomlTable
from precedent.casebase.formats.locations import SHIPPED
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.components import COMPONENTS
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.tools.cli import case_options as drafts
from precedent.tools.cli.group import precedent
from precedent.tools.system.processes import OWN_COMMAND
from support import FROZEN, ISOLANI, ROOK_ENDING, names, refusal, run, run_json

SAMPLE = ordinary_positions()[:200]
ADD = ("case", "add", "iqp", "--position", ISOLANI, "--when", "us.pawns@d4 = 1", "--set", "us.mobility=150%")


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A new base, which is also the current folder."""
    run("init", tmp_path / "mine", "--extends", "handcrafted")
    monkeypatch.chdir(tmp_path / "mine")
    return tmp_path / "mine"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*.toml") if ".edits" not in p.parts}


def score(base, fen=ISOLANI):
    return Evaluator(load_base(base)).score(chess.Board(fen))


def own_cases(base):
    return {case.name: case for case in load_base(base).cases}


@pytest.mark.parametrize("extends", ["handcrafted", FROZEN, "none"], ids=["handcrafted", "learned", "none"])
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_any_sequence_of_edits_is_local(tmp_path_factory, extends, seed):
    folder, chance = tmp_path_factory.mktemp("base"), random.Random(seed)
    boards, present, last, before = iter(chance.sample(SAMPLE, 20)), set(), "", None
    run("init", folder, "--extends", extends)
    undone = ""
    for step in range(9):
        verb = chance.choice(["add", "add", "edit", "move", "remove", "undo"] if len(present) > 1 else ["add"])
        name = f"c{step}" if verb == "add" else last if verb == "undo" else chance.choice(sorted(present))
        effect = [f"--set={chance.choice(['us', 'them'])}.{chance.choice(list(COMPONENTS))}={chance.randint(0, 300)}%"]
        effect += [f"--set=bonus={chance.randint(5, 90)}", chance.choice(["--mirror", "--no-mirror"])]
        scope = ["--position", next(boards).fen(), *chance.choice([[], [], ["--when", "us.king"]])]
        words = {"add": ["add", name, *scope, *effect], "edit": ["edit", name, *effect], "move": ["edit", name, *scope]}
        verb = "redo" if verb == undone == "undo" else verb
        run("case", *words.get(verb, [verb, name] if verb == "remove" else [verb]), "--base", folder)
        undone = verb
        evaluator, last = Evaluator(load_base(folder)), name
        present, after = (
            {case.name for case in evaluator.base.cases},
            [(evaluator.score(b), names(evaluator, b)) for b in SAMPLE],
        )
        moved = [(old, new) for old, new in zip(before or after, after, strict=True) if old != new]
        assert all(name in old[1] | new[1] for old, new in moved)
        assert moved or verb != "add" or not before
        before = after


def test_add_edit_remove_and_undo(mine):
    plain = score(mine)
    assert "we have a pawn on d4" in run(*ADD).stdout
    added = score(mine)
    assert added != plain
    assert "already has a case iqp" in refusal("case", "add", "IQP", "--position", ISOLANI)
    run("case", "edit", "iqp", "--unset", "us.mobility", "--set", "bonus=40", "--add-position", "1. d4")
    assert (score(mine), len(own_cases(mine)["iqp"].positions)) == (plain + 40, 2)
    assert "edit iqp" in run("case", "undo").stdout
    assert score(mine) == added
    run("case", "remove", "iqp")
    assert score(mine) == plain
    run("case", "undo")
    assert score(mine) == added
    (mine / "cases" / "iqp.toml").write_text("# by hand")
    assert "has changed since" in refusal("case", "undo")
    run("case", "remove", "iqp")  # a broken case can still be removed


def test_edits_keep_comments_spellings_and_line_ends(mine):
    text = (
        f'# Mine\npositions = ["{ISOLANI}"] # why\n\n[Us] # ours\n"King Attack" = "120 %" # keen\nmaterial.pawn = 90\n'
    )
    path = mine / "cases" / "kept.toml"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    changes = ("us.king_attack=130%", "us.material=90%", "us.knight@e5=20", "them.space=50%,80%", "scale=90%")
    run("case", "edit", "kept", *(f"--set={change}" for change in changes), "--title", 'A "b"\n[us]', "--best", "d5")
    run("case", "edit", "kept", "--set", "us.knight@e5=25", "--extend", "checks")
    assert all(
        part in path.read_bytes().decode()
        for part in ("# Mine\r\n", "# why", "# ours", '"King Attack" = "130%" # keen')
    )
    shown = run_json("case", "show", "kept")
    assert (shown["title"], shown["expectations"], shown["search"]["extend"]) == ('A "b"\n[us]', 1, ["checks"])
    for words in (
        "Our material counts at 90%",
        "material.pawn is worth 90",
        "on e5 gets +25",
        "50% (in the endgame 80%)",
    ):
        assert sum(words in effect for effect in shown["effects"]) == 1
    assert len(shown["effects"]) == 7


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("../x", "--position", ISOLANI), "cannot name a case"),
        (("con", "--position", ISOLANI), "cannot name a case"),
        (("x",), "give --position"),
        (("x", "--position", ISOLANI, "--set", "us.mobilty=120%"), "did you mean mobility"),
        (("x", "--position", ISOLANI, "--set", "mobility=120%"), "needs us., them. or both."),
        (("x", "--position", ISOLANI, "--set", "us.mobility=1.2"), "must be a percentage"),
        (("x", "--position", ISOLANI, "--set", "bonus=31000"), "from -5,000 to 5,000"),
        (("x", "--position", ISOLANI, "--when", "us.queens = 0"), "fails the test 'us.queens = 0'"),
        (("x", "--position", ISOLANI, "--when", "us.rooks >= 2", "--when", "us.rooks < 1"), "contradict"),
        (("x", "--position", ISOLANI, "--best", "Ke4"), "illegal"),
        (("x", "--position", ISOLANI, "--base", "standard"), "shipped base"),
    ],
)
def test_a_refused_edit_changes_nothing(mine, words, cause):
    run(*ADD)
    before = contents(mine)
    assert cause in refusal("case", "add", *words)
    assert contents(mine) == before


def test_words_that_the_locale_could_not_read_are_kept(mine):
    run(*ADD, "--note", "R\u00e9ti \u2658".encode().decode("ascii", "surrogateescape"))
    assert own_cases(mine)["iqp"].note == "R\u00e9ti \u2658"


def test_a_position_from_a_game(mine, tmp_path):
    (tmp_path / "g.pgn").write_text("1. d4 d5 *\n\n1. e4 c5 2. Nf3 d6 3. d4 *")
    source = ("--from-pgn", tmp_path / "g.pgn", "--game", 2, "--after")
    run("case", "add", "white", *source, "2")
    run("case", "add", "black", *source, "2...")
    assert [case.positions[0].ply() for _, case in sorted(own_cases(mine).items())] == [4, 3]
    assert "has no move 9" in refusal("case", "add", "late", *source, "9")


def test_at_a_terminal_it_asks_and_asks_again(mine, monkeypatch):
    monkeypatch.setattr(drafts, "at_terminal", lambda: True)
    answers = [
        "nonsense",
        ISOLANI,
        "",
        "Isolani",
        "Attack",
        "us.queens = 0",
        "us.pawns@d4",
        "",
        "us.mobilty=1%",
        "bonus=9",
        "",
    ]
    result = CliRunner().invoke(precedent, ["case", "add", "asked"], input="\n".join(answers) + "\n")
    assert all(part in result.output for part in ("8  r . b q . r k .", "fails the test", "did you mean mobility"))
    case = own_cases(mine)["asked"]
    assert (case.title, case.note, case.when[0].text, case.function.bonus) == ("Isolani", "Attack", "us.pawns@d4", 9)


def test_import_from_epd_and_a_study(mine, tmp_path):
    (tmp_path / "p.epd").write_text(
        f'{ISOLANI} bm d5; id "a; b"; c0 "Push.";\nrubbish\n{ISOLANI} id "again";\n{ROOK_ENDING}'
    )
    assert run_json("case", "import", tmp_path / "p.epd", "--set", "bonus=5")["cases"] == ["a-b", "p-4"]
    study = '[ChapterName "French"]\n[Orientation "black"]\n\n1. e4 e6 {[%clk 1:00]} 2. d4 d5 '
    study += "3. e5 {Hit (d4);\n\nsoon. [%csl Gd4]} (3. Nc3 {no}) *"
    (tmp_path / "s.pgn").write_text(study)
    run("case", "import", tmp_path / "s.pgn")
    cases = own_cases(mine)
    assert (cases["a-b"].note, cases["a-b"].expectations[0].best[0].uci(), cases["p-4"].function.bonus) == (
        "Push.",
        "d4d5",
        5,
    )
    assert (cases["french-after-3-e5"].note, cases["french-after-3-e5"].side, len(cases)) == (
        "Hit (d4); soon.",
        False,
        4,
    )
    run("case", "undo")
    assert len(own_cases(mine)) == 2


def test_a_real_study_is_imported_with_its_notes(mine, data):
    assert run_json("case", "import", data / "wild" / "lichess-study-rook-endgames.pgn")["imported"] > 3
    assert any(case.note for case in own_cases(mine).values())
    assert run_json("index", "--base", ".", "--check")["sound"]


def test_copying_and_overriding_inherited_cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("init", "on-starter", "--extends", "starter")
    run("case", "edit", "isolated-queens-pawn", "--base", "on-starter", "--set", "bonus=30")
    assert (score("on-starter"), load_base("on-starter").case_count) == (score("starter") + 30, 26)

    retrieved = run_json("explain", ISOLANI, "--base", FROZEN)["cases"]
    learned = next(name for name in retrieved if name.startswith("centre"))  # White's, and Black's differs
    for name, parent in (("on-frozen", FROZEN), ("on-handcrafted", "handcrafted")):
        run("init", name, "--extends", parent)
        run("case", "copy", learned, "copied", "--from", FROZEN, "--base", name)
        assert "copied" in run_json("explain", ISOLANI, "--base", name)["cases"]
    assert score("on-frozen") == score(FROZEN)
    assert own_cases("on-handcrafted")["copied"].function.settings
    run("case", "edit", "copied", "--base", "on-frozen", "--set", "bonus=30")
    assert score("on-frozen") == score(FROZEN) + 30


def test_a_failure_at_any_write_leaves_a_whole_base(mine, tmp_path, monkeypatch):
    """A full disk fails a write. A kill, here an exception that nothing catches, may also come between renames."""
    (tmp_path / "p.epd").write_text("\n".join(board.fen() for board in SAMPLE[:3]))
    run(*ADD)
    before = contents(mine)
    for owner, name, error in (
        (files, "_sync", OSError(errno.ENOSPC, "No space")),
        (Path, "replace", SystemExit(9)),
    ):
        for survivors in range(6):
            real, allowed = getattr(owner, name), iter(range(survivors))

            def failing(*arguments, real=real, allowed=allowed, error=error):
                if next(allowed, None) is None:
                    raise error
                return real(*arguments)

            with monkeypatch.context() as patch:
                patch.setattr(owner, name, failing)
                refusal("case", "import", tmp_path / "p.epd")
            if name == "_sync":
                assert contents(mine) == before
            imported = set(own_cases(mine)) - {"iqp"}
            assert imported == ({"p-1", "p-2", "p-3"} if name == "replace" and survivors else set())
            if imported:
                run("case", "undo")
            assert set(own_cases(mine)) == {"iqp"}


def test_edits_at_the_same_time_are_all_kept(mine):
    commands = [[*OWN_COMMAND, "case", "add", f"c{n}", "--position", SAMPLE[n].fen()] for n in range(3)]
    assert [process.wait(120) for process in [subprocess.Popen(command) for command in commands]] == [0] * 3
    assert run_json("index", "--base", ".", "--check")["cases"] == 3


def test_check_notices_a_hand_edit_and_writes_nothing(mine):
    (mine / "cases" / "new.toml").write_text(f'positions = "{ISOLANI}"')
    assert "no scope is written down for new" in refusal("index", "--base", ".", "--check")
    assert not (mine / "scopes.toml").exists()
    assert 0 < run_json("index", "--base", ".")["shares"]["new"] < 0.07
    assert "is sound" in run("index", "--base", ".", "--check").stdout


@pytest.mark.parametrize("extends", ["handcrafted", "none"])
def test_the_authors_controls_steer_induction(tmp_path, extends):
    def scopes(controls):
        (tmp_path / "b" / "base.toml").write_text(f"{manifest}[induction]\n{controls}")
        tree = run_json("index", "--base", tmp_path / "b", "--reinduce")
        return tree, [[test.text for test in case.when] for case in load_base(tmp_path / "b").cases]

    (tmp_path / "p.epd").write_text("\n".join(board.fen() for board in SAMPLE[:16]))
    run("init", tmp_path / "b", "--extends", extends)
    run("case", "import", tmp_path / "p.epd", "--base", tmp_path / "b")
    manifest = (tmp_path / "b" / "base.toml").read_text()
    tree, found = scopes('first = ["us.rooks >= 2"]')
    assert any("rooks" in each["question"] for each in tree["tree"]["children"])
    assert all(tests[0].startswith("us.rooks") for tests in found)
    assert ".pawns@" in str(scopes("")[1]) and ".pawns@" not in str(scopes('ignore = ["pawns"]')[1])
    assert sum(tests[0].startswith("phase") for tests in scopes("weights = { phase = 20 }")[1]) >= 12
    tree, found = scopes("depth = 6")
    assert tree["depth"] <= 6 and max(map(len, found)) <= 6
    (tmp_path / "b" / "base.toml").write_text(f'{manifest}[induction]\nignore = ["pwans"]')
    assert "did you mean pawns" in refusal("index", "--base", tmp_path / "b")


def test_a_changed_shipped_base_is_noticed(mine):
    assert run("index", "--base", ".").stderr == ""
    manifest = mine / "base.toml"
    manifest.write_text(manifest.read_text().replace('revision = "', '# kept\nrevision = "old'))
    assert "handcrafted has changed since mine was built" in run("explain", "startpos", "--base", ".").stderr
    assert "handcrafted has changed" in run(*ADD).stderr
    accepted = run("index", "--base", ".", "--accept")
    assert accepted.stderr == "" and "now records the present revision" in accepted.stdout
    assert run("index", "--base", ".").stderr == "" and "# kept" in manifest.read_text()


def test_a_pack_holds_everything_and_loads_directly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("init", "parent", "--extends", "aggressive")
    run("init", "child", "--extends", "parent")
    run(*ADD, "--base", "parent")
    run("case", "add", "ending", "--position", ROOK_ENDING, "--set", "bonus=33", "--base", "child")
    assert run("pack", "child").stdout == "child.precedent\n"
    loose, packed = Evaluator(load_base("child")), Evaluator(load_base("child.precedent"))
    assert all(loose.score(board) == packed.score(board) for board in [*SAMPLE, chess.Board(ROOK_ENDING)])
    assert packed.base.name == "child" and not any(str(SHIPPED) in case.source for case in packed.base.cases)
    assert "packed base" in refusal("case", "remove", "ending", "--base", "child.precedent")
    run("init", "further", "--extends", "child.precedent")
    assert score("further") == score("child")


@pytest.mark.skipif(os.name == "nt", reason="the launcher here is a shell script")
def test_a_launcher_has_its_own_name_and_base(mine, tmp_path):
    run(*ADD)
    path = run("gui-setup", mine, "--name", "My $(own) 'Tal'", "--out", tmp_path).stdout.strip()
    said = subprocess.run([path], input="uci\neval\n", capture_output=True, text=True, timeout=120, cwd="/").stdout
    assert "id name My $(own) 'Tal'\n" in said and "loaded the base mine, which has 1 cases" in said


def test_the_shell_completes_cases(mine):
    run(*ADD)
    assert "_PRECEDENT_COMPLETE" in run("completion", "fish").stdout
    words = {"_PRECEDENT_COMPLETE": "bash_complete", "COMP_WORDS": "precedent case edit i", "COMP_CWORD": "3"}
    assert subprocess.check_output(OWN_COMMAND, env=os.environ | words, text=True).split() == ["plain,iqp"]


def test_the_schema_accepts_the_shipped_cases_and_refuses_a_misspelling(mine):
    validator = jsonschema.Draft7Validator(json.loads((mine / "case.schema.json").read_text()))
    for path in SHIPPED.glob("*/cases/*.toml"):
        validator.validate(tomllib.loads(path.read_text(encoding="utf-8")))
    assert not validator.is_valid({"positions": [ISOLANI], "us": {"mobilty": "120%"}})


@pytest.mark.parametrize(
    "key",
    [
        key
        for key in CaseKeys.__struct_fields__
        if key not in ("positions", "when", "function", "prefer", "man", "worth")
    ],
)
def test_the_schema_and_the_reader_accept_the_same_values(key):
    validator, place = jsonschema.Draft7Validator(case_schema()), {"piece": "rook", "on": "a1", "bonus": [1, 2]}
    values = [
        "black",
        "board",
        "drawn",
        "50%",
        3,
        0.5,
        9000,
        True,
        [1],
        {"mobility": "50%"},
        {"mobility": 1.2},
        {"place": [place]},
    ]
    values += [{"place": {"piece": "rook"}}, {"extend": "checks"}, {"extend": ["king"]}, [{"case": "a", "nodes": 0}]]
    values += [{"case": "a"}, {"material": {"pawn": [1, 2]}}, {"material.pawn": "2%"}, {"material": {"pwn": 1}}]

    def is_read(document):
        try:
            return bool(read_case(TomlTable(Path("x.toml"), "", document), None))
        except InputError:
            return False

    documents = [{"positions": ISOLANI, "prefer": ["h3"], key: value} for value in values]
    verdicts = list(map(is_read, documents))
    assert verdicts == list(map(validator.is_valid, documents)) and len(set(verdicts)) == 2


def test_a_setting_with_two_values_is_refused(mine):
    words = ("case", "add", "a", "--base", mine, "--position", ISOLANI, "--set", "bonus=1", "--set", "bonus=2")
    assert "bonus is given twice" in refusal(*words) and not load_base(mine).cases
