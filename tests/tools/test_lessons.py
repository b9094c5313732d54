"""Teaching a move or a verdict, the relations that lessons use, and seeing what a case did."""

import chess
import chess.engine
import pytest
from precedent.casebase.loading import load_base
from precedent.cbr.board.legality import read_position
from precedent.cbr.cases.preferences import Preference, parse_steps
from precedent.cbr.errors import InputError
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.index.measuring import measure_boards
from precedent.cbr.scopes.features import parse_feature
from precedent.engine.clock import Limits
from precedent.engine.lines import best_line
from precedent.engine.searcher import Searcher
from precedent.tools.authoring.teaching.narrowing import narrowed
from precedent.tools.authoring.teaching.sampling import inside
from precedent.tools.authoring.teaching.starting_scopes import drawing_pattern, move_tests
from precedent.tools.system.processes import OWN_COMMAND
from support import FROZEN, ISOLANI, STORED, case_text, names, program, refusal, run, run_json, write_base

FORTRESS = "6k1/6p1/5r2/3K4/8/8/8/4Q3 w"
VANCURA = "R7/6k1/P4r2/8/2K5/8/8/8 w"
KINGS_INDIAN = "r1bq1rk1/pppnn1bp/3p2p1/3Ppp2/2P1P3/2N1BP2/PP2B1PP/R2QNRK1 b"


def searched(base, fen, nodes=20_000):
    return best_line(Searcher(Evaluator(load_base(base)), 4), chess.Board(fen), nodes)


@pytest.mark.parametrize(
    ("fen", "feature", "value"),
    [
        ("6k1/8/8/P7/8/8/r7/4K3 w", "them.rooks@us.behind_passed_pawns", 1),
        (VANCURA, "them.rooks@us.behind_passed_pawns", 0),
        ("6k1/P7/8/8/r7/8/8/R5K1 w", "us.rooks@us.behind_passed_pawns", 0),
        ("r5k1/8/8/8/8/8/p7/6K1 w", "them.rooks@them.behind_passed_pawns", 1),
        (VANCURA, "us.rooks@us.ahead_of_passed_pawns", 1),
        (VANCURA, "them.rooks@us.beside_passed_pawns", 1),
        ("R7/6k1/P1K2r2/8/8/8/8/8 w", "them.rooks@us.beside_passed_pawns", 0),
        (VANCURA, "us.king_distance@us.passed_pawns", 2),
        ("8/6k1/8/1PK5/8/8/7r/4R3 w", "them.king_cut_off", 3),
        ("8/8/8/4k3/P7/8/8/7K w", "them.king@us.square_of_passed_pawns", 1),
        ("8/8/8/5k2/P7/8/8/7K w", "them.king@us.square_of_passed_pawns", 0),
        ("8/8/8/5k2/P7/8/8/7K b", "them.king@us.square_of_passed_pawns", 1),
        ("8/8/4k3/8/4K3/4P3/8/8 b", "us.opposition", 1),
        ("8/8/4k3/8/4K3/4P3/8/8 w", "us.opposition", 0),
        ("6k1/5p2/6p1/7p/r7/4P1P1/1R3PKP/8 w", "pawns_on_one_wing", 1),
        ("6k1/5p2/6p1/7p/r7/3P2P1/1R3PKP/8 w", "pawns_on_one_wing", 0),
        ("6k1/pp3ppp/8/8/8/8/PPP3PP/6K1 w", "us.majority_pawns@queenside", 3),
        ("6k1/pp3ppp/8/8/8/8/PPP3PP/6K1 w", "us.majority_pawns@kingside", 0),
    ],
)
def test_the_relations_of_the_books_for_either_colour(fen, feature, value):
    views = [(chess.Board(fen), chess.WHITE), (chess.Board(fen).mirror(), chess.BLACK)]
    assert measure_boards(views, [parse_feature(feature)])[:, 0].tolist() == [value, value]


def test_a_fortress_is_taught_as_its_pattern_and_no_win_is_touched(mine):
    flags = ("--nodes", 100_000, "--teacher", program("stockfish"))
    found = run_json("teach", FORTRESS, "--level", "--base", mine, "--name", "fortress", *flags)
    assert found["when"][0] == "KQ v KRP" and "them.rooks@them.pawn_attacks" in found["when"]
    assert found["before"]["score"] > 100 and found["nodes"] == [10_000, 100_000]
    assert run_json("case", "test", "--base", mine)["passed"] == 1
    for unseen in ("7k/6p1/7r/8/8/1Q6/8/1K6 w", "1k6/1p6/2r5/8/5K2/8/8/6Q1 w", "1q6/8/8/4k3/8/5R2/6P1/6K1 b"):
        assert abs(searched(mine, unseen).for_white) <= 15 < abs(searched(FROZEN, unseen).for_white)
    for won in ("6k1/8/5rp1/3K4/8/8/8/4Q3 w", "6k1/6p1/8/3K4/8/8/r7/4Q3 w"):
        assert not names(Evaluator(load_base(mine)), chess.Board(won))
    assert searched(mine, "6k1/6p1/7r/8/8/8/1K6/4Q3 w").for_white <= 15


def test_a_drawn_case_hides_no_decisive_gain(tmp_path):
    too_wide = case_text(FORTRESS, ["KQ v KRP"], head='drawn = true\nscale = "1%"')
    assert searched(write_base(tmp_path, FROZEN, wide=too_wide), "6k1/6p1/8/7r/8/8/1K6/4Q3 b").for_white <= 15
    assert searched(tmp_path, "6k1/6p1/8/7r/8/8/1K6/4Q3 w").for_white > 500


@pytest.mark.parametrize("threads", [1, 2])
def test_the_side_that_cannot_win_plays_on_as_if_untaught_and_reports_a_draw(tmp_path, threads):
    too_wide = case_text(VANCURA, ["KRP v KR"], head='drawn = true\nscale = "1%"')
    taught = Evaluator(load_base(write_base(tmp_path, FROZEN, wide=too_wide)))
    for board in map(chess.Board, (VANCURA, "8/5k2/P7/8/2K5/8/7r/4R3 w", "4r3/7R/8/2k5/8/p7/5K2/8 b")):
        level, usual = taught.score(board), searched(FROZEN, board.fen(), 5000).variation
        line = best_line(Searcher(taught, 4, threads), board, 5000).variation
        assert line.score == level or line.score >= 500
        assert level < 15 < usual.score and (threads > 1 or (line.moves, line.depth) == (usual.moves, usual.depth))
        assert taught.score(board) == level


def test_what_was_searched_while_playing_on_does_not_serve_the_defender(tmp_path):
    too_wide = case_text(FORTRESS, ["KQ v KRP"], head='drawn = true\nscale = "1%"')
    searcher, board = (
        Searcher(Evaluator(load_base(write_base(tmp_path, FROZEN, wide=too_wide))), 4),
        chess.Board(FORTRESS),
    )
    board.push(searcher.search(board, Limits(nodes=50_000)).move)
    assert abs(searcher.search(board, Limits(nodes=2000)).best.score) <= 15


@pytest.mark.parametrize(
    ("fen", "outside"),
    [
        (VANCURA, ["r7/6k1/8/PK6/8/8/8/5R2 w", "8/5k2/P7/8/2K5/8/7r/4R3 w"]),
        (
            "6k1/5p2/6p1/7p/r7/4P1P1/1R3PKP/8 w",
            ["6k1/5p2/6p1/7p/8/4P1P1/1R3PKP/8 w", "6k1/5p2/6p1/7p/r7/1P4P1/1R3PKP/8 w"],
        ),
    ],
)
def test_a_verdict_starts_from_the_material_the_pawns_and_the_rooks(fen, outside):
    boards = [chess.Board(each) for each in (fen, *outside)]
    assert inside(drawing_pattern(boards[0]), boards) == boards[:1]


def test_a_scope_is_narrowed_by_what_tells_the_counterexamples_apart():
    def with_king(*squares):
        return [chess.Board(f"R7/6k1/P4r2/{rows}/8/8/8 w") for rows in squares]

    sound, unsound = with_king("8/2K5", "3K4/8", "8/K7", "4K3/8"), with_king("1K6/8", "K7/8")
    tests = narrowed(["KRP v KR"], sound[0], sound, unsound)
    assert len(tests) == 2 and inside(tests, sound + unsound) == sound
    assert narrowed(["KRP v KR"], sound[0], sound, sound[:1]) is None


def test_a_sound_move_is_taught_by_name_and_its_price_is_told(tmp_path):
    waiting = case_text("startpos", ["us.king"], head='prefer = ["Kh1"]\nmargin = 200')  # so that f4 is not yet played
    mine = write_base(tmp_path, FROZEN, waiting=waiting)
    found = run_json("teach", KINGS_INDIAN, "--best", "f4", "--base", mine, "--name", "storm", "--nodes", 100_000)
    assert found["before"]["move"] != "f4" and (found["prefer"], found["set"]) == (["f5-f4"], {})
    assert "us.material - them.material = 0" in found["when"]
    assert "us.pawns@d6,e5,f5 = 3" in found["when"] and "us.pawns@f5" not in found["when"]
    assert {"us.king@f-h", "them.king@f-h"} <= set(found["when"])
    assert run_json("index", "--base", mine)["shares"]["storm"] <= 0.005
    assert searched(mine, KINGS_INDIAN, 400_000).san == "f4"
    assert searched(mine, chess.Board(KINGS_INDIAN).mirror().fen()).san == "f5"
    board = chess.Board(KINGS_INDIAN)
    assert Evaluator(load_base(mine)).score(board) == Evaluator(load_base(FROZEN)).score(board)


def test_a_lesson_starts_from_the_tests_that_its_author_gives(mine):
    flags = ("--base", mine, "--name", "edge", "--nodes", 10_000)
    words = ("teach", "1. e4", "--best", "a6", "--margin", 200, *flags)
    assert "fails the test 'them.pawns@e5'" in refusal(*words, "--when", "them.pawns@e5")
    assert "give --side black" in refusal(*words, "--when", "us.pawns@e4", "--side", "white")
    assert "tests of --when" in refusal(*words, "--side", "black")
    assert "give --side white" in refusal("teach", FORTRESS, "--level", *flags, "--when=us.rooks", "--side=black")
    tests = ["them.pawns@e4", "us.pieces@8 = 7"]
    assert run_json(*words, *(f"--when={test}" for test in tests))["when"][:2] == tests


def test_a_preferred_move_is_played_only_within_its_margin(tmp_path):
    write_base(tmp_path, FROZEN, edge=case_text("startpos", ["us.king"], head='prefer = ["a3", "Qh5"]\nmargin = 80'))
    choice = run_json("analyse", "startpos", "--base", tmp_path, "--nodes", 20_000)["choice"]
    assert choice["case"] == "edge" and 0 < choice["price"] <= 80
    assert "The case edge chose a3" in run("explain", "startpos", "--base", tmp_path, "--nodes", 20_000).stdout
    for moves, best in (("1. e4 e5 2. Nf3 Qh4", "f3h4"), ("1. f3 e5 2. g4", "d8h4")):
        found = run_json("analyse", moves, "--base", tmp_path, "--nodes", 20_000)
        assert (found["best_move"], found["choice"]) == (best, None)
    with chess.engine.SimpleEngine.popen_uci(list(OWN_COMMAND), timeout=60) as engine:
        engine.configure({"CaseBase": str(tmp_path), "Threads": 2})
        played = engine.play(chess.Board(), chess.engine.Limit(nodes=20_000), info=chess.engine.INFO_ALL)
    assert played.move.uci() == "a2a3" and "The case edge chose a3" in played.info["string"]


def test_a_lesson_comes_first_in_its_own_position_and_only_there(tmp_path):
    own, other = "1. e4 e5", "1. c4 c5"
    edge = case_text(own, ["us.king"], head='prefer = ["a3"]\nmargin = 150')
    sound = case_text(other, ["us.king"], head='prefer = ["Nf3", "Nc3"]\nmargin = 150')
    base = write_base(tmp_path, FROZEN, edge=edge, sound=sound)
    for moves, wanted in ((own, {"a3"}), ("1. e3 e5 2. e4", {"a6"}), ("1. e4 e6", {"Nf3", "Nc3"})):
        assert searched(base, read_position(moves).fen()).san in wanted


def test_teach_overrules_a_lesson_from_elsewhere_but_not_one_from_this_position(tmp_path):
    write_base(tmp_path, FROZEN, sound=case_text("1. c4 c5", ["us.king"], head='prefer = ["Nf3"]\nmargin = 150'))
    flags = ("--best", "a3", "--base", tmp_path, "--name", "edge", "--nodes", 10_000)
    assert "sound was made for this very position" in refusal("teach", "1. c4 c5", *flags)
    reversed_colours = read_position("1. c4 c5").mirror().fen()
    assert "case remove sound" in refusal("teach", reversed_colours, "--best", "a6", *flags[2:])
    run("teach", "1. c4 e5", *flags)
    assert searched(tmp_path, read_position("1. c4 e5").fen(), 10_000).san == "a3"


def test_moves_and_routes_are_read_as_players_write_them():
    board = chess.Board("r3k2r/8/8/3p4/4P3/5N2/3N4/R3K2R w KQkq -")
    wanted = {"Nf3-d4-b5": ["Nd4"], "Nb1-d2-c4": ["Nc4"], "exd5": ["exd5"], "d5": [], "0-0-0": ["O-O-O"], "e5!": ["e5"]}
    for text, moves in wanted.items():
        assert list(map(board.san, Preference((text,), 30).legal_in(board))) == moves
    for text in ("Nf3-f5", "Sf3", "", "e9"):
        with pytest.raises(InputError):
            parse_steps(text)


@pytest.mark.parametrize(
    ("position", "move", "words"),
    [
        ("1. e4 e5 2. Qh5 g6", "Qxh7", "No lesson may cost over 300"),
        ("1. e4 e5 2. Qh5 g6", "Qxe5+", "already plays"),
        ("1. e4 e5 2. Nf3 Nc6", "b4", "give --margin"),
        ("1. f3 e5 2. g4", "d5", "no lesson comes before a mate"),
    ],
)
def test_a_refusal_gives_its_reason_and_writes_nothing(mine, position, move, words):
    said = refusal("teach", position, "--best", move, "--base", mine, "--name", "x", "--nodes", 10_000)
    assert "nothing was written" in said and words in said and not list((mine / "cases").iterdir())


def test_an_authors_own_margin_buys_a_gambit(tmp_path):
    mine = write_base(tmp_path, "handcrafted")
    flags = ("--best", "b4", "--margin", 250, "--base", mine, "--name", "wing", "--nodes", 10_000)
    assert run_json("teach", "1. e4 e5 2. Nf3 Nc6", *flags)["after"]["move"] == "b4"


def test_a_score_is_taught_by_a_bonus_of_just_the_difference_and_only_once(mine):
    words = ("teach", KINGS_INDIAN, "--score", -20, "--base", mine, "--nodes", 10_000)
    found = run_json(*words, "--name", "dark-squares")
    assert int(found["set"]["bonus"]) == found["before"]["score"] + 20 > 0
    assert "made for this very position" in refusal(*words[:3], -120, *words[4:], "--name", "again")


def test_an_opening_move_is_taught_for_its_moment_and_is_not_silently_overruled(tmp_path):
    flags = ("--base", write_base(tmp_path, "handcrafted"), "--nodes", 20_000)
    run("teach", "1. e4 e5", "--best", "f4", "--name", "gambit", *flags)
    assert run_json("analyse", "1. e4 e5 2. Nc3", *flags)["choice"] is None
    assert "the case gambit" in refusal("teach", "1. e4 e5", "--best", "Nc3", "--name", "vienna", *flags)
    found = run_json("teach", "1. e4 e5 2. Nf3 Nc6 3. Bb5 Nf6", "--best", "Bxc6", "--name", "exchange", *flags)
    assert {"us.bishops@b5", "them.knights@c6"} <= set(found["when"])


def test_impact_counts_whether_the_player_does_the_thing(tmp_path):
    head, body = 'prefer = ["h3"]\nmargin = 90', '[us]\nplace = [{ piece = "knight", on = "a8", bonus = 1 }]'
    write_base(tmp_path, FROZEN, luft=case_text(ISOLANI, ["us.pawns@d4", "us.pawns@c,e = 0"], body, head))
    found = run_json("impact", "luft", "--base", tmp_path, "--nodes", 1000, "--games", 10)
    assert found["trial"]["changed"] > 0
    habits = {each["what"]: (each["with_it"], each["without_it"]) for each in found["habits"]}
    assert habits["We play h3"][0] > 2 * habits["We play h3"][1] and habits["Our knight goes to a8"] == (0, 0)
    assert "knight goes to a8" in found["warnings"][-1] and "h3" not in found["warnings"][-1]


def test_stored_lessons_do_what_they_did():
    assert searched(STORED / "lessons", KINGS_INDIAN).san == "f4"
    assert abs(searched(STORED / "lessons", FORTRESS).for_white) <= 15


def test_a_fortress_does_not_lure_the_defender_into_a_loss(mine, data):
    flags = ("--level", "--base", mine, "--name", "pawn", "--nodes", 20_000, "--syzygy", data / "syzygy")
    run("teach", "8/K7/8/8/8/1Q6/5p2/6k1 w", *flags)
    for fen in ("8/8/3K4/8/8/6Q1/5p2/6k1 b", "8/8/7K/8/8/6Q1/5p2/6k1 b"):
        assert searched(mine, fen, 100_000).san == "Kh1"


def test_a_win_that_the_engine_converts_is_not_taught_as_a_draw(mine):
    flags = ("--level", "--base", mine, "--name", "won", "--nodes", 20_000)
    assert "won every time" in refusal("teach", "8/8/3k4/8/8/3K4/3PP3/8 w", *flags)


def test_a_score_that_a_drawn_case_holds_down_is_blamed_on_that_case(tmp_path):
    write_base(tmp_path, FROZEN, wide=case_text(VANCURA, ["KRP v KR"], head='drawn = true\nscale = "1%"'))
    flags = ("--score", 300, "--base", tmp_path, "--name", "won", "--nodes", 2000)
    assert "wide calls this position drawn" in refusal("teach", "R7/6k1/P7/8/2K5/8/r7/8 w", *flags)


def test_a_move_keeps_to_its_structure_and_to_the_pawn_that_it_meets():
    dragon = chess.Board("2rq1rk1/pp1bppbp/3p1np1/4n3/3NP2P/1BN1BP2/PPPQ2P1/2KR3R b").mirror()
    wanted = {"them.pawns@h5", "us.pawns@c = 0", "them.pawns@d = 0", "us.king@f-h", "them.king@a-c"}
    assert wanted <= set(move_tests(dragon, dragon.parse_san("h4")))
