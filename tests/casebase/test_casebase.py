from dataclasses import replace

import chess
import pytest
from precedent.casebase.editing.bundles import bundle
from precedent.casebase.formats.files import replacing
from precedent.casebase.formats.folders import read_layer
from precedent.casebase.loading import load_base
from precedent.cbr.cases.learned import in_blocks
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.tools.matches.benchmark import with_synthetic_cases
from support import FROZEN, ISOLANI, ROOK_ENDING, case_text, evaluator_for, names, run, write_base

WHEN = ["us.pawns@d4 = 1"]


def lines(evaluator, board=None):
    return {line.name: line for line in explain(evaluator, board or chess.Board(ISOLANI)).lines}


def test_overlapping_cases_both_apply(tmp_path, handcrafted):
    first = case_text(when=WHEN, body='[us]\nmobility = "200%"')
    second = case_text(when=WHEN, body='[us]\nmobility = "150%"\n[them]\nplacement = "0%"')
    found = lines(evaluator_for(tmp_path, first=first, second=second))
    assert found["mobility"].white == pytest.approx(3 * lines(handcrafted)["mobility"].white)
    assert found["placement"].black == 0


def test_a_case_that_holds_for_both_sides_applies_each_setting_once(tmp_path, handcrafted):
    body = 'scale = "50%"\nbonus = 70\n[us]\nmobility = "200%"\n[both]\nspace = "200%"'
    found = lines(evaluator_for(tmp_path, both=case_text(when=["us.queens"], body=body, head="mirror = true")))
    for name in ("mobility", "space"):
        assert found[name].score == pytest.approx(2 * lines(handcrafted)[name].score)
    assert "bonus" not in found
    assert found["scale"].score == pytest.approx(-sum(x.score for x in list(found.values())[:-2]) / 2)


def test_place_uses_one_board_for_both_sides_and_follows_the_mirror(tmp_path, handcrafted):
    body = (
        '[us]\nplace = [{ piece = "bishop", on = "c4,h5", bonus = 20 }]\n'
        '[them]\nplace = [{ piece = "knight", on = "f6", bonus = 7 }]'
    )
    evaluator = evaluator_for(tmp_path, posts=case_text(when=WHEN, body=body, head="mirror = true"))
    for board in (chess.Board(ISOLANI), chess.Board(ISOLANI).transform(chess.flip_horizontal)):
        changed, plain = lines(evaluator, board)["placement"], lines(handcrafted, board)["placement"]
        assert (changed.white - plain.white, changed.black - plain.black) == pytest.approx((20, 7))


def test_priority_orders_terms_and_named_functions(tmp_path):
    (tmp_path / "functions").mkdir()
    (tmp_path / "functions" / "brisk.toml").write_text("[us]\ntempo.to_move = 40")
    doubling = case_text(when=WHEN, body='[us]\ntempo = "200%"')
    for priority, expected in ((-1, 80), (1, 40)):
        named = case_text(when=WHEN, head=f'function = "brisk"\npriority = {priority}')
        assert lines(evaluator_for(tmp_path, doubling=doubling, named=named))["tempo"].score == expected


def test_the_wrong_rooks_pawn_is_level_on_both_wings_for_both_colours(starter):
    board = chess.Board("7k/8/6KP/8/4B3/8/8/8 w - - 0 60")
    for each in (board, board.mirror(), board.transform(chess.flip_horizontal)):
        assert "wrong-rooks-pawn" in names(starter, each)
        assert abs(starter.score(each)) < 25


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    clean = evaluator_for(tmp_path / "a", case=case_text(when=WHEN, body='[us]\nking_attack = "120%"'))
    text = case_text(when=WHEN, head='title = "R\u00e9ti"', body='[Us]\n"King Attack" = "120 %"')
    (write_base(tmp_path / "b") / "cases" / "case.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    saved = Evaluator(load_base(tmp_path / "b"))
    assert lines(saved) == lines(clean)
    assert saved.base.cases[0].title == "R\u00e9ti"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('[us]\nmobilty = "120%"', r"case\.toml, line 5: unknown component 'mobilty'; did you mean mobility\?"),
        ('[us]\nspace = "90%"\n[them]\nspace = 120', "line 7: space must be a percentage"),
        ('[us]\nmobility = "-5%"', "must be a percentage"),
        ('[us]\nmobility = "99999%"', "mobility must be a percentage .* to 1000%, .* not '99999%'"),
        ("[us]\nmaterial.qeen = 900", "did you mean material.queen"),
        ("[us]\nmaterial.queen = 32000", "queen must be a number of centipawns from -5,000 to 5,000"),
        ("bonus = nan", "line 4: bonus must be a number of centipawns"),
        ("bonus = 1" + "0" * 400, "bonus must be a number of centipawns"),
        ("search = 3", "line 4: search must be a table"),
        ('[search]\nextnd = "checks"', "line 5: unknown key 'extnd'; did you mean extend"),
        ("[[expect]]\nscore = [30, -30]", "line 5: score must be the least and the most"),
        ('[[expect]]\ncase = "a"\nnodes = 0', "line 6: nodes must be a whole number from 1"),
        ("[us]\nplace = [3]", "line 5: place must be a list of tables"),
        ('[us]\nplace = [{ piece = "horse", on = "e5", bonus = 1 }]', "unknown piece"),
        ('[us]\nplace = [{ piece = "pawn", on = "e5" }]', "bonus is missing"),
        ('titel = "x"', "line 4: unknown key 'titel'; did you mean title"),
        ('side = "red"', "unknown side 'red'; choose from white, black"),
        ('side = "black"', "own position .* fails the test 'us.pawns@d4 = 1'"),
        ('function = "nothing"', "unknown function"),
        ('[search]\nextend = ["cheks"]', "did you mean checks"),
        ("priority = true", "must be a whole number"),
        ("[us]\nmobility = 130%", "a percentage needs quotes"),
        ("mirror = True", "write true or false"),
        ("title = French", "text needs quotes"),
        ('[us]\nKing Attack = "130%"', "a key cannot hold a space"),
        ('[us]\nmobility = "130%"\nmobility.knights = "120%"', "put a part in quotes"),
        ('[us]\nmobility = "130%"\nbonus = 20', "line 6: bonus is about the whole case"),
        ('mobility = "130%"', r"line 4: mobility belongs under \[us\]"),
        ('[style.own]\nmobility = "130%"', "line 4: style belongs in base.toml"),
        ('[white]\nmobility = "130%"', r"line 4: write \[us\] or \[them\]"),
        ('[[expect]]\nbest = ["h3"]\n[[expect]]\nbest = ["Ke4"]', "line 7: the move 'Ke4' is illegal"),
        ('prefer = [\n"h3",\n"h9",\n]', "line 6: "),
        ('[us]\nplace = [\n{piece="rook",on="e1",bonus=1},\n{piece="rook",on="e9",bonus=1},\n]', "line 7: "),
        ("note = ", "not valid TOML.*line 4"),
        ("note = " + "[" * 5000, "nested too deeply"),
        ("a" + ".a" * 50_000 + " = 1", "nested too deeply"),
        ("#" * 1_100_000, "larger than the limit"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_case_is_refused_with_its_place_and_cause(tmp_path, body, message):
    with pytest.raises(InputError, match=message):
        evaluator_for(tmp_path, case=case_text(when=WHEN, body=body))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "needs a newer Precedent"),
        ('title = "x"', "format is missing"),
        ('format = 1\nextends = "."', "goes in a circle"),
        ('format = 1\nextends = "handcraftd"', "line 2: .*did you mean handcrafted"),
    ],
)
def test_a_bad_base_is_refused(tmp_path, text, message):
    (tmp_path / "base.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_base(tmp_path)


@pytest.mark.parametrize("stray", ["lost.toml", "Cases/lost.toml", "case/lost.toml"])
def test_a_case_outside_the_cases_folder_is_not_passed_over_in_silence(tmp_path, stray):
    (write_base(tmp_path) / stray).parent.mkdir(exist_ok=True)
    (tmp_path / stray).write_text(case_text(when=WHEN))
    (tmp_path / "pyproject.toml").write_text("[project]")
    notes = run("index", "--check", "--base", tmp_path).stderr
    assert f"{tmp_path / stray.split('/')[0]} is not read" in notes and "pyproject" not in notes


def test_a_copy_of_a_case_that_a_shipped_base_has_lost_does_not_count_twice(tmp_path, caplog):
    copy, board = case_text(when=WHEN, head='replaces = "centre-nosuch"\nbonus = 50'), chess.Board(ISOLANI)
    for parent, added in (("compact", 0), (FROZEN, 50)):
        score = Evaluator(load_base(write_base(tmp_path / str(added), parent, lost=copy))).score(board)
        assert score - Evaluator(load_base(parent)).score(board) == added
    [notice] = [message for message in caplog.messages if "compact no longer has" in message]
    assert f"case remove lost --base {tmp_path / '0'}" in notice


@pytest.mark.parametrize(
    "settings", ["bonus = 50", 'Scale = "50%"', 'us.mobility = "300%"\nus.tempo = "9%"', '[Them]\nmobility = "0%"']
)
@pytest.mark.parametrize("when", [WHEN, None])
def test_a_lost_copy_changes_no_score_in_a_pack_either(tmp_path, settings, when):
    copy = case_text(when=when, head='replaces = "centre-nosuch"', body=settings)
    write_base(tmp_path / "mine", write_base(tmp_path / "club", "compact", lost=copy))
    run("pack", tmp_path / "mine", "--out", pack := tmp_path / "mine.precedent")
    bases = (pack, tmp_path / "mine", "compact")
    assert len({Evaluator(load_base(base)).score(chess.Board(ISOLANI)) for base in bases}) == 1
    assert settings in (tmp_path / "club" / "cases" / "lost.toml").read_text()
    assert not run("index", "--check", "--base", pack).stderr


def test_a_case_that_cannot_do_what_it_says_gets_a_note(tmp_path):
    write_base(tmp_path, lost=case_text(when=WHEN, head='replaces = "centre-nosuch"'))
    assert "no such learned case" in run("index", "--check", "--base", tmp_path).stderr
    words = ("case", "add", "--base", tmp_path, "--position", "1. e4 e6 2. d4 d5 3. e5", "--prefer", "c5")
    assert "give --side black" in run(*words, "a").stderr
    assert not run(*words, "b", "--side", "black").stderr


def test_stacked_extremes_neither_overflow_nor_look_like_a_mate(tmp_path):
    greedy = case_text(when=WHEN, body='scale = "1000%"\nbonus = 5000\n[us]\nmaterial = "1000%"')
    assert evaluator_for(tmp_path, **{f"c{n}": greedy for n in range(30)}).score(chess.Board(ISOLANI)) == 20_000


def test_damaged_trees_never_reach_the_kernel(handcrafted):
    base = with_synthetic_cases(handcrafted.base, 8)
    for branch in (-1, len(base.learned.nodes) - 1, 99):
        nodes = base.learned.nodes.copy()
        nodes["parent"][-1] = branch
        with pytest.raises(InputError, match="damaged"):
            Evaluator(replace(base, learned=replace(base.learned, nodes=nodes)))


def test_settings_out_of_order_are_found_where_two_blocks_meet():
    learned = load_base(FROZEN).learned
    settings, edge = learned.settings.copy(), len(next(in_blocks(learned.settings))) - 1
    settings[[edge - 1, edge]] = settings[[edge, edge - 1]]
    with pytest.raises(InputError, match="damaged"):
        replace(learned, settings=settings).check()


def test_a_bundle_carries_a_base_and_its_parents(tmp_path):
    write_base(tmp_path / "parent", "starter", ending=case_text(ROOK_ENDING, body="bonus = 31"))
    child = evaluator_for(tmp_path / "child", "../parent", isolani=case_text(when=WHEN, body="bonus = 17"))
    carried = Evaluator(load_base(bundle(read_layer(tmp_path / "child")).unpack(tmp_path / "elsewhere")))
    for board in map(chess.Board, (ISOLANI, ROOK_ENDING)):
        assert lines(carried, board) == lines(child, board)
        assert "bonus" in lines(carried, board)


def test_an_interrupted_write_leaves_the_former_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
