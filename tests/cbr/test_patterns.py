"""Learned cases as patterns: their tests, names and titles, their copies, and what is said of them."""

import random
import re
import tomllib
from dataclasses import replace
from itertools import islice

import chess
import numpy as np
import pytest
from precedent.casebase.editing.copying import text_of_learned
from precedent.casebase.loading import load_base
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.legality import read_position
from precedent.cbr.board.samples import from_boards
from precedent.cbr.cases.learned import FIRST_SQUARE
from precedent.cbr.codes import TREES
from precedent.cbr.components import COMPONENTS, DRAWISHNESS_LANE, LANE_OF_TERM
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.exchanges import gain_on, threat
from precedent.cbr.explain.explanation import explain
from precedent.cbr.explain.good_squares import moved_to, proposals
from precedent.cbr.explain.learned_cases import learned_case, learned_cases, listed_title
from precedent.cbr.explain.words.notes import Note
from precedent.cbr.explain.words.structures import structures
from precedent.cbr.explain.words.titles import pattern_title
from precedent.cbr.index.measuring import count_terms, split_entries
from precedent.cbr.native.memory import attached
from precedent.cbr.questions.pawns import CENTRE, KINGSIDE
from precedent.cbr.scopes.grammar import parse_test
from precedent.tools.matches.spsa import scaled_root
from support import FROZEN, ROOT, STORED, case_text, names, run, run_json, white_scores, write_base

POSITIONS = ordinary_positions()
SAMPLE = POSITIONS[:250]
CARLSBAD = "r1bqrnk1/pp2bppp/2p2n2/3p2B1/3P4/2NBPN2/PPQ2PPP/R4RK1 w - - 0 11"
TEXTBOOK = ROOT / "tests" / "textbook"
CROWDS = (
    "6k1/5ppp/8/8/8/8/QQQQ4/QQQQQ1K1 b",
    "6k1/5ppp/8/8/8/RRRR4/RRRRRR2/QBBNN1K1 b",
    "6k1/5ppp/8/8/8/NNNNN3/NNNNN3/QRRBB1K1 b",
)


@pytest.fixture(scope="module")
def standard():
    return Evaluator(load_base("standard"))


@pytest.fixture(scope="module")
def textbook():
    return Evaluator(load_base(TEXTBOOK))


def test_each_part_is_summed_in_its_own_lane(handcrafted):
    samples, root = from_boards(POSITIONS[:400]), handcrafted.base.root
    counted = next(count_terms(samples))
    for number, board in enumerate(POSITIONS[:400]):
        weighing = handcrafted.weighing(board)
        for colour in range(2):
            terms, times = split_entries(counted.entries[slice(*counted.starts[2 * number + colour :][:2])])
            worths = times * (root[terms] @ (weighing.taper, 1 - weighing.taper))
            expected = np.bincount(np.take(LANE_OF_TERM, terms), worths, weighing.parts.shape[1])
            assert weighing.parts[colour] == pytest.approx(expected, abs=0.01)
    assert weighing.parts[:, DRAWISHNESS_LANE].any()


@pytest.mark.parametrize("chosen", [["mobility"], ["passed_pawns", "pawn_storms", "tempo"], [*COMPONENTS][1:]])
def test_a_component_that_weighs_nothing_is_skipped_and_changes_no_score(tmp_path, chosen):
    sets_a_term = case_text(when=["us.queens"], body="[us]\ntempo.to_move = 40")
    author = load_base(write_base(tmp_path, FROZEN, hurry=sets_a_term))
    root = scaled_root(author, dict.fromkeys(chosen, 0))
    skipping, counting = (Evaluator(replace(author, root=root + negligible)) for negligible in (0, 1e-9))
    assert skipping.compiled.weightless.bit_count() == len(chosen) and not counting.compiled.weightless
    scores = [[each.score(board) for board in SAMPLE] for each in (skipping, counting, Evaluator(author))]
    assert scores[0] == scores[1] != scores[2]


def test_the_large_base_uses_sixty_usual_titles_and_names_each_case_once():
    learned = load_base("large").learned
    patterns = [learned.pattern(node) for node in range(TREES, len(learned.nodes))]
    usual = {
        each["title"]
        for each in tomllib.loads((ROOT / "cbr/explain/words/structures.toml").read_text("utf-8"))["structure"]
    }
    assert len(usual & {pattern_title(each) for each in patterns}) >= 60
    assert len({each.name for each in patterns}) == len(patterns)


@pytest.mark.parametrize("retrieval", ["tree", "nearest"])
def test_a_learned_cases_own_position_retrieves_it(standard, retrieval):
    evaluator, count = Evaluator(standard.base, retrieval), len(standard.base.learned)
    for case in (learned_case(standard.base.learned, TREES + number) for number in range(0, count, count // 60)):
        paths = explain(evaluator, case.positions[0]).paths
        assert any(path.us == case.side and TREES + case.learned.number in path.nodes for path in paths), case.name


def test_nearest_retrieval_goes_on_where_the_trees_stop():
    base = load_base(FROZEN)
    depths = [
        [sum(len(path.nodes) for path in explain(evaluator, board).paths) for board in SAMPLE[:30]]
        for evaluator in (Evaluator(base), Evaluator(base, "nearest"))
    ]
    assert all(np.less_equal(*depths)) and sum(depths[0]) < sum(depths[1])


def test_a_copy_of_every_case_that_a_position_retrieves_changes_no_score_and_no_advice(frozen, tmp_path):
    boards, learned = [chess.Board(CARLSBAD), *SAMPLE], frozen.base.learned
    nodes = {node for board in boards[:4] for path in explain(frozen, board).paths for node in path.nodes}
    texts = {f"c{node}": text_of_learned(learned_case(learned, node)) for node in nodes}
    copied = Evaluator(load_base(write_base(tmp_path, FROZEN, **texts)))
    gaps = [abs(copied.score(board) - frozen.score(board)) for board in boards]
    assert len(names(copied, boards[0])) > 20 and max(gaps) <= 1 and np.mean(gaps) < 0.1
    for board in boards[:4]:
        assert abs(explain(copied, board).lines[-1].score) < 1.5
        assert advice_on(copied, board.fen()) == advice_on(frozen, board.fen())


@pytest.mark.parametrize("parent", [FROZEN, STORED / "men"])
@pytest.mark.parametrize("seed", range(3))
def test_any_edit_of_any_kind_of_case_moves_scores_only_where_it_holds_or_held(tmp_path, parent, seed):
    chance, folder = random.Random(seed), write_base(tmp_path, parent)
    start = load_base(folder)
    widest = islice(learned_cases(start), 80)
    learned = chance.choice([case for case in widest if case.replaces])
    board, name = learned.positions[0], learned.name
    narrower = ("--when", f"{'' if board.turn == learned.side else 'not '}us.to_move")
    own = ("--position", board.fen(), "--when", "us.king", "--set", f"bonus={chance.randint(20, 60)}")
    edits = [
        (name, ("copy", name)),
        (name, ("edit", name, "--set", "bonus=90" if learned.man else "us.king@1-8=90")),
        ("twin", ("copy", name, "twin")),
        (name, ("edit", name, *narrower)),
        ("twin", ("remove", "twin")),
        ("piece", ("add", "piece", "--man", "king", *own)),
        ("whole", ("add", "whole", *own, "--mirror", "--set", "both.mobility.knights=50%")),
        (name, ("remove", name)),
        (name, ("remove", name)),  # which switches the learned case off
        (name, ("undo",)),
    ]

    def judged():
        evaluator = Evaluator(load_base(folder))
        return [(evaluator.score(each), names(evaluator, each)) for each in (board, *SAMPLE[:120])]

    before, moved = judged(), 0
    for changed, words in edits:
        run("case", *words, "--base", folder)
        after = judged()
        assert all(changed in old[1] | new[1] for old, new in zip(before, after, strict=True) if old != new), words
        before, moved = after, moved + (before != after)
    assert moved >= len(edits) - 1  # narrowing a case may leave out none of the sample


def test_a_case_is_switched_off_just_where_its_stand_in_holds(frozen, tmp_path):
    base, name = write_base(tmp_path, FROZEN), "our-king_g1"
    position = run_json("case", "show", name, "--base", FROZEN)["positions"][0]
    pawns = chess.Board(position).pawns.bit_count()

    def moved():
        evaluator = Evaluator(load_base(base))
        return [board for board in POSITIONS[:600] if evaluator.score(board) != frozen.score(board)]

    run("case", "remove", name, "--base", base)
    everywhere = moved()
    run("case", "edit", name, "--base", base, "--when", f"pawns = {pawns}")
    assert moved() == [board for board in everywhere if board.pawns.bit_count() == pawns] != []
    assert all(board.king(True) == chess.G1 or board.king(False) == chess.G8 for board in everywhere)
    impact = run_json("impact", name, "--base", FROZEN, "--first", 100, "--nodes", 1, "--games", 2)
    assert impact["moved_outside"] == 0 < impact["share"]


def test_a_copy_of_a_case_about_one_piece_never_counts_twice(tmp_path, standard, caplog):
    older = load_base(STORED / "men")
    case = next(case for case in learned_cases(older) if case.man)
    text, samples = text_of_learned(case), from_boards([case.positions[0], *SAMPLE[:60]])
    renumbered = re.sub(r'replaces = "\d+', 'replaces = "1', text)
    for number, (parent, own) in enumerate(((STORED / "men", text), (STORED / "men", renumbered), ("standard", text))):
        copied = Evaluator(load_base(write_base(tmp_path / str(number), parent, copy=own)))
        assert [m.case.name for m in copied.matches(case.positions[0]) if not m.case.learned][:1] == ["copy"]
        assert np.array_equal(white_scores(copied, samples), white_scores(Evaluator(load_base(parent)), samples))
    assert sum("no longer has" in message for message in caplog.messages) == 1


@pytest.mark.parametrize("base", ["handcrafted", "compact", "large", STORED / "men", STORED / "themed"])
def test_no_crowd_of_pieces_overflows_a_sum(base):
    evaluator = Evaluator(load_base(base))
    for board in map(chess.Board, CROWDS):
        assert evaluator.score(board) == evaluator.score(board.mirror()) < -500


def test_the_greatest_weights_overflow_no_sum(tmp_path):
    body = '[us]\nmaterial = "1000%"\nimbalance.has_queen = 5000\nmobility = "1000%"\nsquare_control.attacked = 5000'
    cases = {f"c{n}": case_text(CROWDS[0], ["us.pieces >= 9"], body) for n in range(6)}
    evaluator = Evaluator(load_base(write_base(tmp_path, "large", **cases)))
    assert [evaluator.score(chess.Board(fen)) for fen in CROWDS] == [-20_000] * 3


def test_advice_is_short_and_the_chief_comes_first(standard):
    for board in SAMPLE:
        found = explain(standard, board)
        assert len(found.cases) <= 14 and abs(found.lines[-1].score) < 1.5
        assert [each.weight for each in found.advice] == sorted((each.weight for each in found.advice), reverse=True)
        assert all(len(advice.sentences) <= 2 for advice in found.advice)
        assert len({each.title for each in found.advice}) == len(found.advice)


def proposed(evaluator, board):
    found = explain(evaluator, board)
    own = chess.scan_forward(board.occupied_co[board.turn])
    return [each for origin in own for each in proposals(evaluator, board, found, origin)]


def test_a_carlsbad_is_explained_as_one_with_either_colour(textbook):
    undeveloped = chess.Board(CARLSBAD.replace("2NBPN2/PPQ2PPP", "2N1PN2/PPQ1BPPP"))
    one, other = (
        [each.route[-1] for each in proposed(textbook, board) if each.opinion and "Carlsbad" in each.opinion.words]
        for board in (undeveloped, undeveloped.mirror())
    )
    assert one and sorted(one) == sorted(square ^ 56 for square in other)


def advice_on(evaluator, position):
    return " ".join(each.text for each in explain(evaluator, read_position(position)).advice)


@pytest.mark.parametrize(
    ("fitting", "unfitting", "words"),
    [
        ("1. e4", "4k3/N5p1/3pp2p/4p3/1b2P3/5PKP/6P1/8 w", "Castle before"),
        ("1. e4", "1. e4 e5 2. Ke2 Ke7 3. Ke1 Ke8", "Castle before"),
        ("1. g3 d5 2. Bg2 e5 3. Nf3 Nc6 4. O-O", "1. g3 d5 2. e3 e5 3. Be2 Nc6 4. Nf3 a6 5. O-O", "a bishop guards"),
        ("1. d4 d5", "1. d4 d5 2. c4 c5", "to challenge theirs"),
    ],
)
def test_a_note_is_given_only_where_the_rest_of_the_board_fits_it(textbook, fitting, unfitting, words):
    assert words in advice_on(textbook, fitting) and words not in advice_on(textbook, unfitting)


def test_what_a_note_needs_is_turned_with_it():
    chain = next(each for each in structures() if each.title == "French chain")
    board = read_position("1. e4 e6 2. d4 d5 3. e5")
    for turn in (chess.Board.copy, chess.Board.mirror):
        defender, without = turn(board).turn, board.copy()
        without.remove_piece_at(chess.C8)
        assert "problem piece" in chain.against.said_to(defender, turn(board))
        assert not chain.against.said_to(defender, turn(without))
    assert all(parse_test(test) for each in structures() for test in each.note.needs + each.against.needs)


@pytest.mark.parametrize("text", ["Prepare b4 at leisure.", "Break with b4.", "Make the minority attack, b4-b5."])
def test_a_note_names_no_pawn_move_that_is_past_making(text):
    boards = (chess.Board(f"4k3/8/{ranks}/4K3 w") for ranks in ("8/8/8/8/1P6", "1P6/8/8/8/8", "8/1n6/1n6/8/1P6"))
    assert [Note(text).said_to(chess.WHITE, board) for board in boards] == [text, "", ""]


def test_no_piece_is_sent_to_be_taken_or_away_from_its_duty(frozen):
    sent = [(board, each) for board in SAMPLE[:25] if not board.is_check() for each in proposed(frozen, board)]
    for board, each in sent:
        moved, us = moved_to(board, each.route[0], each.route[-1]), board.turn
        moved.turn = not us
        assert not gain_on(moved, each.route[-1]) and threat(moved, us) <= threat(board, us) and each.gain > 0
    assert len(sent) > 25


def test_a_bishop_outside_its_pawns_is_not_called_shut_in():
    note = next(each for each in structures() if each.title == "Stonewall").note
    inside, outside = (chess.Board(f"{ranks}/3p1p2/3P4/8/8/4K3 w") for ranks in ("2b1k3/8/4p3", "4k3/8/4p1b1"))
    assert "shut in" in note.said_to(chess.BLACK, inside) and not note.said_to(chess.BLACK, outside)
    assert not Note("Bring a knight to c5.").said_to(chess.BLACK, inside)
    assert Note("Push the rook's pawn.").said_to(chess.BLACK, inside)


def test_material_is_not_named_in_the_middle_of_an_exchange(textbook):
    assert "extra minor piece" not in advice_on(textbook, "1. e4 c5 2. Nf3 Nc6 3. d4 cxd4 4. Nxd4 Nxd4")
    assert "Black's extra minor piece" in advice_on(textbook, "rn2k2r/pb3ppp/1p2p3/2n1P3/8/6N1/PPP2PPP/3RKB1R w")


def test_pawns_that_are_about_to_be_exchanged_are_no_structure(textbook):
    moves = "1. d4 d5 2. c4 e6 3. Nc3 c5 4. cxd5 exd5 5. dxc5 Nf6 6. e3 Bxc5"
    assert "Isolated queen's pawn" in advice_on(textbook, moves)
    passing = "1. d4 d5 2. c4 c6 3. Nc3 Nf6 4. e3 e6 5. Nf3 Nbd7 6. Bd3 Bd6 7. e4 dxe4"
    assert not {CENTRE, KINGSIDE} & {
        path.subject for each in explain(textbook, read_position(passing)).advice for path in each.paths
    }


@pytest.mark.parametrize(
    ("fen", "said"),
    [
        ("4k3/8/8/PP6/8/8/5r1p/R3K3 w", "White's connected passed pawns on a5 and b5"),
        ("2n2b1r/B1R5/P1Nn1p2/6p1/4k3/6P1/1P4KP/8 b", "White's passed pawns on a6 and b2"),
        ("6k1/p3bppp/1p2pn2/4B3/8/1P3BP1/3rPP1P/2R3K1 w", "White's bishop pair, Black with six pawns against five"),
        ("2r3k1/3Rpp1p/1p3bp1/8/4b3/1P2PN2/P3BPPP/6K1 b", "Black's bishop pair, White with six pawns against five"),
    ],
)
def test_a_title_says_whose_pattern_it_is(textbook, fen, said):
    board = chess.Board(fen)
    assert any(path.title.on_board(path.us).startswith(said) for path in explain(textbook, board).paths)


def test_squares_too_great_for_a_byte_are_scored_in_full():
    base = load_base(FROZEN)
    settings = base.learned.settings.copy()
    on_squares = settings["target"] >= FIRST_SQUARE
    settings["amounts"][on_squares] = np.clip(12 * settings["amounts"][on_squares], -1000, 1000)
    evaluator = Evaluator(replace(base, learned=replace(base.learned, settings=settings)))
    assert len(attached(evaluator.compiled, "carries")) and not len(attached(Evaluator(base).compiled, "carries"))
    # The explanation reads the squares from the settings, and its last line takes up whatever the kernel differs by.
    assert all(abs(explain(evaluator, board).lines[-1].score) < 1.5 for board in SAMPLE[:100])


def test_cases_with_one_title_are_listed_with_what_tells_them_apart(textbook):
    cases = islice(learned_cases(textbook.base), 3000)
    listed = [listed_title(textbook.base, case) for case in cases if case.title == "Carlsbad structure"]
    assert len(set(listed)) == len(listed) > 3


def test_a_full_explanation_names_the_patterns_that_give_no_advice():
    said = run("explain", "1K1k4/1P6/8/8/8/8/r7/2R5 w", "--base", TEXTBOOK, "--full", "--nodes", 100).stdout
    assert "material_r1p_r (for White)" in said


def test_a_title_says_who_has_the_bishops_and_who_the_pawns(textbook):
    position = "r1b2rk1/pp2bppp/4pn2/8/8/2NBPN2/PPP2PPP/R4RK1 w"
    assert "Black's bishop pair, White " in advice_on(textbook, position)
    assert "White's bishop pair, Black " in advice_on(textbook, chess.Board(position).mirror().fen())
