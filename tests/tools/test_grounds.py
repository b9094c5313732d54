"""The reasons add up to the verdict, and advice is given only where the search would follow it."""

import re

import chess
import pytest
from precedent.casebase.games.archive.finding import Archive
from precedent.casebase.games.archive.plans import usual_plans
from precedent.casebase.ordinary import ordinary_positions
from precedent.cbr.board.legality import read_position
from precedent.cbr.explain.evidence import Side
from precedent.cbr.explain.exchanges import after
from precedent.cbr.explain.explanation import explain
from precedent.cbr.explain.good_squares import PLACED, opinions, proposals
from precedent.cbr.explain.learned_cases import titled_cases
from precedent.cbr.explain.themes import DRAWISHNESS, themes_of
from precedent.engine.lines import Line, best_line
from precedent.engine.results import Variation
from precedent.engine.searcher import Searcher
from precedent.tools.coach.grounds import Outlook
from precedent.tools.coach.mistakes import _news, move_reason
from precedent.tools.coach.observations import observe
from precedent.tools.coach.routes import SOUND, UNSOUND, Adviser
from precedent.tools.coach.sentences import assess
from precedent.tools.coach.uses import drawback, uses
from precedent.tools.reports.reasons import brief_table
from support import FROZEN, ISOLANI, case_text, evaluator_for

BENONI = "2b2r2/2q1rpkp/pp1p1np1/2pP4/P1P2Pn1/2N3N1/1P1QB1PP/4RRK1 w"
LUCENA = "3K4/3P1k2/8/8/8/8/2r5/4R3 w"


def adviser_for(evaluator, board, nodes=20_000):
    return Adviser(evaluator, best_line(Searcher(evaluator, 1), board, nodes), nodes)


@pytest.fixture(scope="module")
def assessed(frozen):
    return [(board, assess(adviser_for(frozen, board, 4000))) for board in ordinary_positions()[::70]]


def test_an_advantage_gets_grounds_that_account_for_it(assessed):
    shares = [
        sum(reason.score or 0 for reason in found.reasons) / found.verdict
        for board, found in assessed
        if 50 <= abs(found.verdict) < 2000 and board.occupied.bit_count() > 6
    ]
    assert len(shares) > 8 and sum(2 / 3 <= share <= 4 / 3 for share in shares) >= 0.75 * len(shares)


def test_the_table_adds_up_to_the_headline(assessed):
    for board, found in assessed:
        if rows := brief_table(found, board).rows:
            *parts, total = (round(100 * float(figure)) for _, figure in rows)
            assert sum(parts) == total == found.verdict
            assert all((each.line, f"{each.score / 100:+.2f}") in rows for each in found.reasons if each.score)


def test_the_grounds_name_the_men_of_the_position_that_they_say_they_are_about(assessed):
    named = moved = 0
    for board, found in assessed:
        there = after(board, next((each.moves for each in found.reasons if each.line == "line"), ()))
        moved += there != board
        for ground in (re.sub(r'the case "[^"]*"', "", each.text) for each in found.reasons if each.score):
            for colour, kind, square in re.findall(r"(White|Black)'s (\w+?)s? on ([a-h][1-8])", ground):
                assert there.piece_at(chess.parse_square(square)) == chess.Piece(
                    chess.PIECE_NAMES.index(kind), colour == "White"
                )
                named += 1
    assert named > 25 and moved > 3


@pytest.mark.parametrize(
    ("component", "fen", "said"),
    [
        ("mobility", "5rk1/5pbp/5np1/8/8/8/8/K7 w", None),
        ("mobility", "5rk1/6bp/5ppp/8/8/8/8/K7 w", "Black's bishop on g7 has only one safe move"),
        ("mobility", "k7/8/8/8/8/P7/8/R6K w", None),
        ("piece_attacks", "r6k/8/8/p7/8/8/3Q4/7K w", None),
        ("piece_attacks", "7k/8/8/p7/8/8/3Q4/7K w", "White's queen on d2 attacks the pawn on a5"),
        ("king_attack", "6k1/5ppp/8/8/8/4B3/8/Q6K w", "White's queen on a1 aims at the squares round the king on g8"),
        ("piece_attacks", "6k1/8/6q1/8/8/7b/5PP1/6K1 w", None),
        ("piece_attacks", "6k1/8/5q2/8/8/7b/5PP1/6K1 w", "White's pawn on g2 attacks the bishop on h3"),
        ("mobility", "3q1rk1/4bppp/3p1n2/8/8/8/8/K7 w", None),
        ("open_files", "3r2k1/p7/8/8/8/8/P7/3R2K1 w", None),
        ("open_files", "r5k1/p7/8/8/8/8/P7/3R2K1 w", "White's rook on d1 has the open d-file"),
        ("king_attack", "4k2r/8/8/6B1/8/8/8/Q5K1 w k", None),
        ("pins", "3q2k1/8/5n2/6B1/8/8/8/6K1 w", "Black's knight on f6 is pinned to the queen"),
        ("pins", "3q2k1/4b3/5n2/6B1/8/8/8/6K1 w", None),
        ("pawn_storms", "4k3/8/8/3P4/8/8/8/Q5K1 w", None),
        ("king_shelter", "8/8/1Q6/2p5/4k3/8/8/7K w", None),
        ("centre_control", "k7/8/4p3/3pP3/3P4/8/8/7K w", None),
        ("weak_squares", "k7/p4p1p/1p1p2p1/8/8/8/8/7K w", None),
        ("weak_squares", "k7/p4p1p/1p1p2p1/8/4N3/8/8/7K w", "White bears on f6, which no pawn of Black's can guard"),
    ],
)
def test_a_fact_is_given_only_where_it_would_matter_to_a_player(component, fen, said):
    fact = observe(component, chess.Board(fen), chess.WHITE)
    assert (fact and fact.text) == said


@pytest.mark.parametrize("is_praised", [False, True])
def test_no_piece_is_both_praised_for_its_square_and_sent_away(frozen, tmp_path, is_praised):
    board = chess.Board("r5k1/ppp2ppp/8/8/4P3/8/PPP2PPP/R5NK w")
    liked = sum(each.worth for each in opinions(explain(frozen, board), board.piece_at(chess.G1), chess.G1))
    place = f'[us]\nplace = [{{ piece = "knight", on = "g1", bonus = {int(PLACED - liked) + is_praised} }}]'
    evaluator = evaluator_for(tmp_path, FROZEN, keen=case_text(board.fen(), ["us.pawns@e4"], place))
    assert bool(proposals(evaluator, board, explain(evaluator, board), chess.G1)) != is_praised


@pytest.mark.parametrize(
    ("fen", "said"),
    [
        ("6k1/8/3b4/3Pp3/8/8/8/6K1 w", "blocks the passed pawn on d5"),
        ("6k1/2p5/3b4/4p3/8/8/3PP3/6K1 w", None),
        ("3R2k1/6p1/3r4/8/8/8/6P1/6K1 b", "contests the open d-file"),
    ],
)
def test_a_piece_is_praised_for_what_it_really_does(fen, said):
    assert [use for use in uses(chess.Board(fen), chess.D6) if "driven" not in use][:1] == [said] * bool(said)


@pytest.mark.parametrize(("third_rank", "said"), [("5N2", ""), ("5P2", "reaches no central square")])
def test_a_fianchettoed_bishop_is_not_blamed_for_its_own_knight(third_rank, said):
    assert drawback(Side(chess.Board(f"6k1/8/8/8/8/{third_rank}/6B1/6K1 w"), chess.WHITE), chess.G2) == said


def test_no_square_is_advised_while_a_piece_hangs(frozen):
    adviser = adviser_for(frozen, chess.Board("2r1r3/3q1pbk/3P2p1/4Rp1p/1p1P1N2/5Q1P/1P3PP1/4R1K1 b"), 4000)
    assert not any(each and not each.before for each in map(adviser.posting, (chess.C8, chess.E8)))


def test_a_queen_up_is_not_called_hard_to_win(frozen):
    found = explain(frozen, chess.Board("r7/7Q/p1pk4/2p5/P2p4/1P1P4/2P5/R1K5 b"))
    assert next(theme.score for theme in themes_of(found) if theme.name == DRAWISHNESS) == 0


def line_of(board, sans, score):
    board, moves = board.copy(), []
    for san in sans.split():
        moves.append(board.push_san(san))
    return Variation(tuple(moves), score, 9)


def test_a_pawn_that_is_only_taken_back_is_not_called_hanging(frozen):
    board = chess.Board("1r1q1r1k/5pb1/p1npb2p/1ppN2p1/2P1B3/1P2P1P1/P1QN2PP/1R3RK1 w")
    said = move_reason(frozen, board, line_of(board, "Bf5", 0), line_of(board, "cxb5 axb5 g4 Bxg4 Rf2 Bh5", -150)).text
    assert said == "1. cxb5 loses a pawn to 1... axb5 2. g4 Bxg4."


def test_an_asset_that_both_lines_keep_is_not_the_reason_for_one(frozen):
    board = chess.Board("r2qkb1r/1b3ppp/p2p1n2/1pp1p1B1/4P3/1PNP1N2/1PPQ1PPP/R4RK1 b kq")
    said = move_reason(frozen, board, line_of(board, "Be7 Nd1 O-O", 0), line_of(board, "Rc8 Nh4 Be7", -100)).text
    assert "two bishops" not in said


def test_a_balance_of_pieces_that_both_lines_have_is_not_the_reason_for_one(frozen):
    boards = (chess.Board(f"4k3/{pawns}/2n5/8/8/2B5/PPP2PPP/4K3 w") for pawns in ("ppp2ppp", "ppp2pp1"))
    level, pawn_up = (Outlook((), explain(frozen, board)) for board in boards)
    assert observe("material", level.found.board, chess.BLACK).text == "Black has a knight against a bishop"
    assert _news("material", chess.BLACK, level, pawn_up) is None


def test_a_case_that_changes_the_worth_of_the_men_is_not_mistaken_for_material(tmp_path, handcrafted):
    cheap = evaluator_for(tmp_path, cheap=case_text(ISOLANI, ["us.pawns@d4 = 1"], '[us]\nmaterial = "85%"'))
    first, *others = Outlook((), explain(cheap, chess.Board(ISOLANI))).shown
    assert (first.theme, first.facts[0].text) == ("authored cases", "the case cheap changes what the men are worth")
    moved = explain(cheap, chess.Board(ISOLANI)).score - explain(handcrafted, chess.Board(ISOLANI)).score
    assert first.score == pytest.approx(moved, abs=15) and all(abs(each.score) < 100 for each in others)


def test_great_grounds_are_all_given_even_if_they_cancel_out(assessed):
    for _, assessment in assessed:
        great = {each.theme for each in assessment.outlook.shown[:5] if abs(each.score) >= 40}
        assert great <= {each.theme for each in assessment.outlook.grounds(assessment.verdict)}


def test_nobody_is_told_to_castle_into_a_wing_without_pawns():
    board = chess.Board("r2qk2r/ppp2p2/2np1n2/2b1p3/2B1P1bp/3P1N2/PPP2PPB/RN1Q1RK1 w kq")
    plans = [plan.text for plan in usual_plans(Archive(None).find(board, 40), board) if plan.side == chess.BLACK]
    assert plans and "castling short" not in plans


def test_a_case_is_found_by_the_title_that_an_explanation_quotes(frozen):
    assert next(titled_cases(frozen.base, "Black's kingside majority")).title == "Kingside majority"
    assert not list(titled_cases(frozen.base, "misspelt-name"))


def test_a_square_that_throws_away_the_advantage_is_not_advised(frozen):
    adviser = adviser_for(frozen, chess.Board(BENONI), 100_000)
    assert adviser.line.san == "Bxg4" and not adviser.posting(chess.E2)
    assert adviser.costs(chess.E2)[chess.G4] == 0 and adviser.costs(chess.E2)[chess.D3] > SOUND


def test_only_squares_that_a_piece_can_reach_are_coloured_and_the_best_move_costs_nothing(frozen):
    assert set(adviser_for(frozen, read_position("1. e4 e6 2. d4 d5 3. e5")).costs(chess.C8)) == {chess.D7}
    adviser = adviser_for(frozen, chess.Board(LUCENA))
    costs = adviser.costs(chess.E1)
    assert costs[adviser.line.move.to_square] == 0 and costs[chess.C1] > UNSOUND and not adviser.posting(chess.D8)


@pytest.mark.parametrize("turn", [chess.Board.copy, chess.Board.mirror])
def test_a_piece_belongs_where_its_case_says(tmp_path, turn):
    keen = case_text(ISOLANI, ["us.pawns@d4"], '[us]\nplace = [{ piece = "bishop", on = "e2", bonus = 200 }]')
    board = turn(chess.Board(ISOLANI))
    posting = adviser_for(evaluator_for(tmp_path, FROZEN, keen=keen), board).chief_posting(board.turn)
    assert f'belongs on {"e2" if board.turn else "e7"}, by the case "keen"' in posting.text


def test_what_the_grounds_leave_over_is_owned_up_to_with_the_line(frozen):
    board = read_position("1. e4 e5")
    line = Line(board, Variation(tuple(map(chess.Move.from_uci, ["g1f3", "b8c6"])), 450, 2))
    adviser = Adviser(frozen, line, 100)
    adviser.line = line
    (rest,) = (each.text for each in assess(adviser).reasons if each.line == "search")
    assert re.fullmatch(r"The search sees 4\.\d\d more for White than .*, in the line 2\. Nf3 Nc6\.", rest)
