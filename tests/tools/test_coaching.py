"""What is said of a position or a mistake: that it is what a coach would say, and that it is true."""

import io

import chess
import chess.pgn
import pytest
from precedent.casebase.games.openings import opening_of
from precedent.cbr.board.legality import read_position
from precedent.cbr.explain.exchanges import spoils
from precedent.engine.lines import Line
from precedent.engine.results import Variation
from precedent.engine.searcher import Searcher
from precedent.tools.coach import puzzles as puzzling
from precedent.tools.coach.mistakes import move_reason
from precedent.tools.coach.motifs import motifs_in
from precedent.tools.coach.observations import observe
from precedent.tools.coach.player_games import Decision
from precedent.tools.coach.reviews import ReviewedMove, accuracy
from precedent.tools.coach.weaknesses import concessions
from support import FROZEN, run, run_json

CARLSBAD = "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. cxd5 exd5 5. Bg5 c6 6. e3 Be7 7. Bd3 Nbd7 8. Qc2 O-O 9. Nf3 Re8 10. O-O Nf8"
LOCKED = "r1bq1rk1/pppnn1bp/3p2p1/3Pp3/2P1Pp2/2N2P2/PP2BBPP/R2QNRK1 b"


def line(fen, text):
    board = chess.Board(fen)
    return board, list(map(board.copy().push_san, text.split()))


def reviewed(tmp_path, text, *flags):
    (tmp_path / "g.pgn").write_text(text)
    return run_json("review", tmp_path / "g.pgn", "--base", FROZEN, *flags)


@pytest.mark.parametrize(
    ("fen", "moves", "names"),
    [
        ("r3k3/8/8/3N4/8/8/8/4K3 w", "Nc7+ Kd7 Nxa8", ["fork"]),
        ("4k3/4q3/8/8/8/8/8/R4K1R w", "Re1 Qxe1+ Kxe1", ["pin"]),
        ("8/8/8/2k4q/8/8/8/R3K3 w", "Ra5+ Kb4 Rxh5", ["skewer"]),
        ("3q2k1/5ppp/8/8/8/3B4/8/3Q2K1 w", "Bxh7+ Kxh7 Qxd8", ["discovered attack"]),
        ("4k3/8/8/7n/8/8/8/3QK3 w", "Qxh5+", ["hanging piece"]),
        ("4k3/8/8/8/8/8/bPP5/2K5 w", "b3 Kd7 Kb2 Kc6 Kxa2", ["trapped piece"]),
        ("6k1/5p2/5n2/3n2B1/8/8/8/3R2K1 w", "Bxf6 Nxf6", []),
        ("6k1/6p1/5n2/3b2B1/8/8/8/3R2K1 w", "Bxf6 gxf6 Rxd5", ["removed defender"]),
        ("6k1/5ppp/8/8/8/8/8/R3K3 w", "Ra8#", ["back rank"]),
        ("8/P7/8/8/8/8/6k1/4K3 w", "a8=Q+", ["promotion"]),
        ("r3k3/8/8/3N4/8/8/8/4K3 w", "Nc7+ Kd7 Nb5", []),
    ],
)
def test_a_motif_is_named_when_the_line_cashes_it_in(fen, moves, names):
    assert [motif.name for motif in motifs_in(*line(fen, moves))] == names


def test_a_line_is_followed_to_its_quiet_end():
    board, moves = line("r1bqkbnr/pppp2pp/2n5/4N3/3Pp3/2N5/PPP2PPP/R1BQKB1R b", "d5 Qh5+ g6 Nxc6 gxh5 Nxd8")
    assert spoils(board, moves).gain == 0
    board, moves = line("4k3/8/2p5/3p4/8/8/8/3RK3 w", "Rxd5")
    assert (spoils(board, moves).words, len(spoils(board, moves).moves)) == ("a rook for a pawn", 2)


@pytest.mark.parametrize(
    ("fen", "moves", "said"),
    [
        ("4k3/pp6/8/8/8/5n2/5PPP/6K1 w", "gxf3 Kd7", ["on f2 and f3 doubled", "isolated"]),
        ("4k3/pp4pp/8/8/8/5P2/5PPP/6K1 w", "f4 Kd7", []),
        ("4k3/8/8/2p5/1P6/8/8/4K3 w", "b5 Kd7", ["gives Black a passed pawn on c5"]),
        ("4k3/8/8/2p5/8/8/7P/4K3 w", "h4 Kd7", []),
        ("3qk3/pppp4/8/8/8/8/PPPP4/4K2R w K", "Kf1 d5", ["unable to castle"]),
    ],
)
def test_a_concession_is_something_that_the_move_changed(fen, moves, said):
    board, moves = line(fen, moves)
    found = [each.text for each in concessions(board, moves)]
    assert len(found) == len(said) and all(words in text for words, text in zip(said, found, strict=True))


def test_only_a_piece_on_its_own_square_is_at_home():
    assert observe("development", chess.Board("4k3/8/2nbbn2/8/8/8/8/N2BK3 w"), chess.BLACK) is None
    assert "still at home" in observe("development", chess.Board("4k3/8/2nbbn2/8/8/8/8/1NB1K3 w"), chess.BLACK).text


def test_a_middlegame_leads_with_its_verdict_and_gives_its_structure_and_the_masters_plans():
    found = run_json("analyse", CARLSBAD, "--base", FROZEN, "--nodes", 20_000)
    said = {reason["line"]: reason["text"] for reason in found["reasons"]}
    assert next(iter(said)) == "verdict" and said["structure"].startswith("Carlsbad") and found["precedent"]["same"]
    assert "games from this position, White played" in said["moves"]
    assert "b4" in said["plans"].partition("Black chose")[0] or "b5" in said["plans"].partition("Black chose")[0]
    isolani = "r1bq1rk1/pp2bppp/2n1pn2/8/2BP4/2N2N2/PP3PPP/R1BQ1RK1 w - - 0 10"
    assert (
        "Isolated queen's pawn. For White: The pawn buys"
        in run("explain", isolani, "--base", FROZEN, "--nodes", 20_000).stdout
    )


def test_a_recapture_is_no_tactic_and_a_tactic_or_a_bare_ending_gets_no_general_advice():
    said = run("analyse", "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6", "--base", FROZEN, "--nodes", 5000).stdout
    assert "Black recaptures" in said and "wins" not in said.partition("Precedent")[0]
    for fen in ("r6k/6pp/7N/8/8/1Q6/6PP/7K w", "7k/8/8/7P/8/3B4/8/6K1 w", "8/8/4k3/8/4K3/4P3/8/8 w"):
        said = run("explain", fen, "--base", FROZEN, "--nodes", 100_000).stdout
        assert not any(words in said for words in ("belong", "decoy", "Exchange pieces", "than usual", "second front"))


def test_a_plan_must_be_possible():
    plans = [plan["text"] for plan in run_json("precedents", LOCKED)["plans"]]
    assert plans and not any("castling" in text or text.endswith((" f5", " f4")) for text in plans)


def test_the_same_position_has_the_same_castling_rights_and_one_point_of_view(tmp_path):
    (tmp_path / "g.pgn").write_text("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6 5. d3 O-O 1-0")
    run("archive", "add", tmp_path / "g.pgn", "--archive", tmp_path / "a")
    board = read_position("1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5")
    said = run("precedents", board.mirror().fen(), "--archive", tmp_path / "a").stdout
    assert "same position" in said and "4... O-O 5. Nf3" in said and "Black won" in said
    board.castling_rights = 0
    said = run("precedents", board.fen(), "--archive", tmp_path / "a").stdout
    assert "same position" not in said and "White can still castle short" in said


def test_being_mated_sooner_is_no_blunder_but_a_missed_mate_is_remarked(tmp_path):
    assert (
        reviewed(tmp_path, '[FEN "3k4/R7/4K3/8/8/8/8/8 b - - 0 60"]\n\n60... Ke8 61. Ra8# 1-0')["black"]["blunder"] == 0
    )
    found = reviewed(tmp_path, '[FEN "4k3/R7/4K3/8/8/8/8/7Q w - - 0 61"]\n\n61. Ra6 *')
    assert found["moves"][0]["fault"] == "inaccuracy" and "misses mate in 1" in found["moves"][0]["reason"]


def test_a_review_names_the_motif_and_rates_each_side(tmp_path):
    found = reviewed(tmp_path, "1. e4 e5 2. Nf3 Nf6 3. Nxe5 Nxe4 4. Qe2 Nf6 5. Nc6+ Be7 6. Nxd8 1-0")
    assert found["moves"][7]["fault"] == "blunder" and "discovered attack" in found["moves"][7]["motifs"]
    assert found["black"]["accuracy"] < 80 < 90 < found["white"]["accuracy"]


def test_a_piece_dropped_in_a_lost_game_is_remarked_but_not_counted(tmp_path):
    game = '[FEN "r3r1k1/ppp2ppp/2n5/8/8/2q2N2/5PPP/5RK1 w - - 0 30"]\n\n30. Ne5 Nxe5 *'
    found = reviewed(tmp_path, game, "--nodes", 5000, "--pgn", tmp_path / "once.pgn")
    assert not found["moves"][0]["fault"] and found["moves"][0]["remark"].startswith("Already lost; ")
    assert "knight" in found["moves"][0]["remark"]
    reviewed(tmp_path, (tmp_path / "once.pgn").read_text(), "--nodes", 5000, "--pgn", tmp_path / "twice.pgn")
    assert (tmp_path / "twice.pgn").read_text().count("Already lost") == 1


def test_a_review_is_the_same_on_any_number_of_threads(tmp_path):
    one, two = (reviewed(tmp_path, f"{CARLSBAD} 11. h4 h6 *", "--nodes", 2000, "--jobs", jobs) for jobs in (1, 2))
    assert one == two and len(one["moves"]) == 22


@pytest.mark.parametrize(("before", "after", "rated"), [(0, -100, 67), (0, 0, 100), (0, -300, 32), (1500, 1100, 100)])
def test_accuracy_follows_the_curves_of_lichess(before, after, rated):
    board, moves = chess.Board(), (chess.Move.from_uci("e2e4"), chess.Move.from_uci("g2g4"))
    rival, played = (
        Line(board, Variation((move,), score, 1)) for move, score in zip(moves, (before, after), strict=True)
    )
    assert round(accuracy([ReviewedMove(None, moves[1], None, None, played, rival)])) == rated


@pytest.mark.parametrize(
    ("fen", "better", "worse", "said"),
    [
        (
            "6k1/8/8/8/8/8/1p4PP/4Q1K1 w",
            "Qb1",
            "Qa1 bxa1=Q+ Kf2 Kg7",
            "1. Qa1 loses a queen and gives Black a new queen after",
        ),
        ("2r3k1/8/8/8/8/8/2p2PPP/4Q1K1 w", "Qc1", "h3 c1=Q Qxc1 Rxc1+ Kh2 Kg7", "1. h3 loses a queen for a pawn to"),
        ("6k1/8/8/8/8/8/1p4PP/4R1K1 w", "Rb1", "Re2 b1=Q+ Kf2 Kg7", "1. Re2 gives Black a new queen after"),
        ("6k1/8/3p4/8/8/5N2/8/6K1 w", "Kg2", "Ne5 dxe5", "1. Ne5 loses a knight"),
        ("6k1/8/3p4/2b5/8/5N2/8/2R4K w", "Kg2", "Ne5 dxe5 Rxc5 Kg7", "1. Ne5 leaves the knight on e5 to be taken by"),
    ],
)
def test_a_reason_names_the_piece_that_is_lost(handcrafted, fen, better, worse, said):
    board, bad = line(fen, worse)
    found = move_reason(handcrafted, board, Variation(line(fen, better)[1], 0, 1), Variation(bad, -100 * len(bad), 1))
    assert said in found.text


def test_a_positional_mistake_gets_the_difference_between_the_two_lines(frozen):
    fen = "r2qr1k1/p1pb1ppp/5n2/1p2B3/8/8/PPP2PPP/RN1Q1RK1 w"
    (board, good), (_, bad) = line(fen, "Bxf6 gxf6 Qf3 b4"), line(fen, "Bg3 Bc6 Nd2 h5")
    assert "f6 and f7 are doubled" in move_reason(frozen, board, Variation(good, 80, 1), Variation(bad, -20, 1)).text


def test_openings_are_named_however_they_arise():
    assert opening_of(read_position("1. Nf3 f5 2. e4 e5")).name == "Latvian Gambit"
    assert opening_of(chess.Board("4k3/8/8/8/8/8/8/4K2R w")) is None


def test_a_report_groups_by_opening_and_motif_and_its_puzzles_run_to_the_gain(tmp_path):
    moves = "1. e4 e5 2. Nf3 f5 3. Nxe5 d6 4. Qh5+ g6 5. Nxg6 hxg6 6. d3 a6 1-0"
    games = (
        f'[White "W{n}"]\n[Black "Ann"]\n[Date "202{n}.01.01"]\n[Site "https://x/{n}"]\n\n{moves}\n\n' for n in range(3)
    )
    (tmp_path / "g.pgn").write_text("".join(games))
    flags = ("--player", "Ann", "--base", FROZEN, "--nodes", 3000, "--jobs", 1, "--puzzles", tmp_path / "p.pgn")
    found = run_json("report", tmp_path / "g.pgn", *flags)
    assert found["openings"] == [found["openings"][0] | {"name": "Latvian Gambit", "games": 3, "points": 0}]
    assert any(each["kind"] == "theme" and "hanging" in each["name"] for each in found["patterns"])
    file = io.StringIO((tmp_path / "p.pgn").read_text())
    puzzles = list(iter(lambda: chess.pgn.read_game(file), None))
    assert puzzles and len({each.board().epd() for each in puzzles}) == len(puzzles)
    assert all(each.headers["Site"].startswith("https://x/") and each.headers["Date"][:3] == "202" for each in puzzles)
    assert {"gxh5", "Rxh5"} & {each.next().san() for each in puzzles}


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("6k1/5ppp/8/8/8/8/q4PPP/3R2K1 w", ["Rd8#"]),
        ("6k1/5pp1/7p/8/qr1pP3/P2P4/2P2r2/K7 b", []),  # mate in one, and many a mate in two
        ("r3r1k1/pp3pp1/7p/2p4P/3pP3/1P1Pq2b/PBP5/3K1R1R b", []),  # mate in two, and other moves win a rook
    ],
)
def test_a_mate_is_a_puzzle_only_where_other_moves_do_not_crush(frozen, fen, expected):
    board = chess.Board(fen)
    answers = puzzling._answers(Searcher(frozen, 4), board, 20_000)
    assert [board.san(line.moves[0]) for line in answers] == expected


def test_a_hanging_queen_is_a_puzzle_although_the_line_later_wins_a_little_more(monkeypatch):
    start = read_position("1. e4 e5 2. Nf3 Qh4")
    line = read_position("1. e4 e5 2. Nf3 Qh4 3. Nxh4 Nf6 4. Nc3 Nxe4 5. Nxe4 d5 6. Ng3 Be7 7. Ngf5 Bf6").move_stack[4:]
    answers = iter([[Variation(tuple(line), 748, 1)], []])
    monkeypatch.setattr(puzzling, "_answers", lambda *_: next(answers))
    monkeypatch.setattr(puzzling, "board_before", lambda _: start.copy(stack=False))
    puzzle = puzzling._puzzle(None, (None, Decision(True, "opening", "", move="a2a3")), 1)
    assert spoils(start, line).gain == 11 and puzzle.moves == [chess.Move.from_uci("f3h4")]
