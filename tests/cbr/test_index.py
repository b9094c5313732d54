"""The induced index: it is exact whatever it was induced from, an author can steer it, and it is shown as it is."""

from dataclasses import replace

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions, ordinary_samples
from precedent.cbr.board.samples import from_boards
from precedent.cbr.cases.case import Case, Induction, Man
from precedent.cbr.codes import DRAWISH
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.explain.words.questions import reply_words
from precedent.cbr.explain.words.titles import title_of
from precedent.cbr.index.measuring import answer_samples, passing, passing_each
from precedent.cbr.questions import QUESTIONS
from precedent.cbr.scopes.grammar import formula_of, mirrored, parse_test
from support import (
    FROZEN,
    ISOLANI,
    ROOK_ENDING,
    STORED,
    case_text,
    evaluator_for,
    random_game,
    run,
    run_json,
    write_base,
)

BOARDS = ordinary_positions()[:60] + [board.copy(stack=False) for board in random_game(1)][::5]
SAMPLES = from_boards(BOARDS)
FEATURES = st.sampled_from(
    [
        *("us.pawns@d4", "us.pawns@d4,e3", "them.pawns@c,e", "them.pawns@a-c@7", "us.pawns@2", "us.pawns@1", "pawns@d"),
        *("us.pawns", "us.queens", "them.rooks", "us.bishops@light", "phase", "us.material", "opposite_bishops"),
        *("us.king@f-h", "king_distance", "them.king_distance@h8", "us.passed_pawns", "open_files", "locked_pawns"),
        *("us.pawns@us.king_zone", "us.pawns@us.bishop_colour", "us.knights@f3", "us.to_move", "us.attacks@centre"),
    ]
)
ROUND_A_PIECE = st.sampled_from(["us.pawns@front", "them.attacks@here", "them.king@wing", "us.queens", "pieces@near"])


def texts_of_tests(features):
    signs, numbers = st.sampled_from(["=", "!=", ">=", "<="]), st.sampled_from([0, 0, 1, 1, 2, 3, 8, 40])
    plain = st.builds("{} {} {}".format, features, signs, numbers)
    difference = st.builds("{} - {} {} {}".format, features, features, signs, st.integers(-2, 2))
    return st.one_of(plain, plain, plain, difference, st.builds("not ({} or {})".format, plain, plain))


CONTROLS = st.sampled_from(
    [Induction(), Induction(depth=1), Induction(ignore=("pawns",)), Induction(first=(parse_test("us.queens >= 1"),))]
)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.lists(texts_of_tests(FEATURES), max_size=3), st.booleans()), min_size=1, max_size=25),
    st.sampled_from([0, 3, 2000]),
    st.sampled_from([1, 15]),
    CONTROLS,
)
def test_retrieval_gives_just_the_cases_whose_tests_hold(handcrafted, scopes, sample, copies, controls):
    cases = [
        Case(f"c{n}", (), when=tuple(map(parse_test, tests)), mirror=mirror)
        for n, (tests, mirror) in enumerate(scopes * copies)
    ]
    base = replace(handcrafted.base, cases=tuple(cases), sample=ordinary_samples()[:sample], induction=controls)
    formulas = {(case.name, False): formula_of(case.when) for case in cases}
    formulas |= {(case.name, True): mirrored(formula_of(case.when)) for case in cases if case.mirror}
    evaluator, held = Evaluator(base), passing_each(formulas.values(), SAMPLES)
    held = {key: held[formula].tolist() for key, formula in formulas.items()}
    for number, board in enumerate(BOARDS):
        scanned = {(*key, us) for key, own in held.items() for us in chess.COLORS if own[number][not us]}
        assert {(match.case.name, match.mirrored, match.us) for match in evaluator.matches(board)} == scanned


@settings(max_examples=20)
@given(st.lists(st.lists(texts_of_tests(ROUND_A_PIECE), max_size=3), min_size=1, max_size=12), CONTROLS)
def test_retrieval_gives_just_the_cases_about_one_piece_whose_tests_hold(handcrafted, scopes, controls):
    squares, weights = chess.SquareSet([chess.C3, chess.F3, chess.D2]), ((1.0, 1.0),) * 32
    men = [Man(chess.KNIGHT, int(squares), tuple(parse_test(t, True) for t in own), weights) for own in scopes]
    men += [replace(man, tests=man.tests[1:]) for man in men]
    cases = tuple(Case(f"c{n}", (), when=(), man=man) for n, man in enumerate(men))
    evaluator = Evaluator(replace(handcrafted.base, cases=cases, induction=controls))
    held = {(case.name, square): passing(case.man.scope_on(square), SAMPLES) for case in cases for square in squares}
    for number, board in enumerate(BOARDS):
        knights = board.pieces(chess.KNIGHT, chess.WHITE)
        scanned = sorted(key for key, own in held.items() if own[number, 0] and key[1] in knights)
        assert sorted((each.case.name, each.square) for each in evaluator.piece_matches(board) if each.us) == scanned


def questions_of(tree):
    return [tree["question"], *(asked for child in tree["children"] for asked in questions_of(child))]


def test_an_author_steers_the_trees(tmp_path):
    def drawn(controls):
        (write_base(tmp_path, "starter") / "base.toml").open("a").write(f"[induction]\n{controls}")
        return run_json("index", "--base", tmp_path, "--levels", 12)

    def roots(found):
        return [tree["question"] for tree in found["tree"]["children"]]

    plain, ignoring, shallow = drawn(""), drawn('ignore = ["queens", "pawns"]'), drawn("depth = 1")
    assert plain["depth"] > 2 and shallow["depth"] == 1 and len(roots(shallow)) > len(roots(plain))
    assert [any("queen" in asked for asked in questions_of(each["tree"])) for each in (plain, ignoring)] == [
        True,
        False,
    ]
    assert plain["tested"] < 2 < ignoring["tested"] and plain["shares"] == ignoring["shares"] == shallow["shares"]
    knights = "How many knights do they have?"
    assert knights not in roots(plain)
    assert knights in roots(drawn('first = ["them.knights >= 1"]')) and knights in roots(
        drawn("weights.them.knights = 20")
    )


def test_the_trees_ask_what_both_sides_of_an_or_need(tmp_path):
    write_base(tmp_path, either=case_text("8/8/3k4/3n4/8/8/4K3/Q7 w", ["KQ v KN or KQ v KB"]))
    assert Evaluator(load_base(tmp_path)).index.all_trees


def test_an_edit_by_hand_induces_the_trees_again(tmp_path):
    for test, asked in (
        ("us.pawns@d4", "Where are our pawns on rank 4?"),
        ("us.queens", "Is it true that we have a queen?"),
    ):
        write_base(tmp_path, **{f"c{n}": case_text(when=[test]) for n in range(2)})
        found = run_json("index", "--base", tmp_path)
        assert [tree["question"] for tree in found["tree"]["children"]] == [asked] and found["tested"] == 0


def test_a_full_explanation_gives_the_questions_that_led_to_each_case(tmp_path):
    when = ["us.pawns@d4 = 1", "us.queens >= 1", "us.knights@f3"]
    base = write_base(tmp_path, STORED / "patterns", a=case_text(when=when), b=case_text(when=when[:2]))
    routes = run_json("explain", ISOLANI, "--base", base, "--nodes", 1)["routes"]
    steps = {each["case"]: each["steps"] for each in routes if each["us"] == "white"}
    asked = ["Where are our pawns on rank 4? On d4.", "Is it true that we have a queen? Yes."]
    assert steps["b"] == asked and steps["a"] == [*asked, "It was tested, and passed: we have a knight on f3."]
    assert steps["turn_ours"] == ["Whose move is it? We are to move."]
    assert asked[0] in run("explain", ISOLANI, "--base", base, "--nodes", 1, "--full").stdout


def test_a_drawing_accounts_for_every_position_and_every_case(tmp_path):
    rare = case_text("4k3/8/8/8/P3P2P/8/8/4K3 w", ["us.pawns@a4", "us.pawns@h4", "us.pawns@e4"])
    found = run_json("index", "--base", write_base(tmp_path, "starter", rare=rare), "--levels", 12)

    def cases_in(tree):
        assert not tree["children"] or sum(c["share"] for c in tree["children"]) == pytest.approx(tree["share"])
        return {*tree["cases"]}.union(*map(cases_in, tree["children"]))

    assert "rare" in set().union(*map(cases_in, found["tree"]["children"]))


def test_answers_about_material_are_brief():
    board = from_boards([chess.Board("4k3/p4b2/r7/8/8/R7/PP3B2/4K3 w")])
    asked = [QUESTIONS[name] for name in ("heavy-pieces", "pawn-lead", "material", "lead")]
    answers = [each.answer(value) for each, value in zip(asked, answer_samples(board, asked)[0].tolist(), strict=True)]
    pieces = "rook and bishop each; bishops of opposite colours"
    assert list(map(reply_words, answers[:3])) == [
        "rook each",
        f"{pieces}; we are a pawn up",
        f"{pieces}; two pawns against one",
    ]
    assert title_of(answers[3]).text == "A point up in material"


def test_the_tree_about_pieces_is_drawn():
    tree = run_json("index", "--base", STORED / "men")["tree"]["children"][-1]
    assert tree["answer"] == "Tree about pieces" and all(child["cases"] for child in tree["children"])


def test_an_explanation_of_a_case_about_one_piece_serves_the_engines_side(tmp_path):
    evaluator = evaluator_for(tmp_path, own=case_text(when=["us.is_engine"], head='man = "knight"\nbonus = 100'))
    for own in chess.COLORS:
        found = explain(evaluator, chess.Board(ISOLANI), own)
        assert {each.us for each in found.men} == {own} and abs(found.lines[-1].score) < 1


@pytest.mark.parametrize(("scale", "is_trusted"), [("40%", True), ("60%", False)])
def test_a_copys_own_scale_decides_whether_the_search_leaves_it_alone(tmp_path, scale, is_trusted):
    learned = load_base(FROZEN).learned
    node = min(range(len(learned.nodes)), key=lambda node: learned.function(node).scale)
    name, base = learned.pattern(node).name, write_base(tmp_path, FROZEN)
    assert learned.function(node).scale < 0.8
    run("case", "edit", name, "--base", base, "--set", f"scale={scale}")
    evaluator = Evaluator(load_base(base))
    evaluator.score(evaluator.base.cases[0].positions[0])
    assert bool(evaluator.state.hints & DRAWISH) == is_trusted


def test_a_case_that_only_prefers_a_move_is_not_redundant(tmp_path):
    write_base(tmp_path, move=case_text(when=["us.pawns@d4"], head='prefer = ["h3"]'), idle=case_text(ROOK_ENDING))
    assert [each["case"] for each in run_json("prune", "--base", tmp_path, "--dry-run")["cases"]] == ["idle"]
