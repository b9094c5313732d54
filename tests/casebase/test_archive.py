import json
import shutil

import chess
import numpy as np
import pytest
from precedent.casebase.formats import archives
from precedent.casebase.games.archive import adding
from precedent.casebase.games.archive.choosing import renown
from precedent.casebase.games.archive.finding import Archive
from precedent.casebase.games.archive.index import index_of
from precedent.casebase.games.archive.records import board_of, record_of, replay
from precedent.casebase.games.pgn import Game
from precedent.casebase.games.recording import game_text
from precedent.cbr.board.legality import read_position
from precedent.cbr.board.samples import from_boards, unpack_boards
from precedent.cbr.cases.similarity import board_profiles, distances
from support import STORED, random_game, refusal, run, run_json

FRENCH = "1. e4 e6 2. d4 d5 3. e5 c5 4. c3 Nc6 5. Nf3 Qb6"


def finished(seed, start=None, plies=120):
    return list(random_game(seed, start, plies))[-1]


def games_file(path, seeds):
    path.write_text("".join(game_text(finished(n, plies=40), {"White": f"W{n}", "Date": "1999.??.??"}) for n in seeds))
    return path


@pytest.fixture(scope="module")
def shipped():
    return Archive()


def test_replaying_all_games_at_once_agrees_with_python_chess():
    starts = [None] * 30 + [chess.Board.from_chess960_pos(n * 31) for n in range(30)]
    starts += [chess.Board("r3k2r/1P4p1/8/2pP4/8/8/6p1/R3K2R w KQkq c6 0 9") for _ in range(60)]
    games = [finished(seed, start) for seed, start in enumerate(starts)]
    records = [record_of(Game(game, {}, None, {}, "")) for game in games]
    assert [board_of(record).fen() for record in records] == [game.fen() for game in games]
    boards = [game.root() for game in games]
    for ply, numbers, codes, turns, *_ in replay(records):
        for number in numbers if ply else ():
            boards[number].push(games[number].move_stack[ply - 1])
        samples = from_boards([boards[number] for number in numbers])
        assert np.array_equal(codes[numbers], unpack_boards(samples)) and np.array_equal(turns, samples["side"])


def test_adding_is_incremental_and_notices_duplicates(tmp_path, monkeypatch):
    monkeypatch.setattr(adding, "GAMES_A_PART", 4)
    folder = tmp_path / "archive"
    first = run_json("archive", "add", games_file(tmp_path / "a.pgn", range(6)), "--archive", folder)
    second = run_json("archive", "add", games_file(tmp_path / "b.pgn", range(3, 11)), "--archive", folder)
    assert (first["added"], second["added"], second["duplicates"], second["games"]) == (6, 5, 3, 11)
    assert [len(archives.read_part(path)) for path in archives.part_paths(folder)] == [4, 4, 3]
    board = finished(9, plies=21)
    for asked, turned in ((board, False), (board.mirror(), True)):
        found = run_json("precedents", asked.fen(), "--archive", folder, "--count", 20)["precedents"]
        assert len({each["white"] for each in found}) == len(found) == 11
        best = {"fen": board.fen(), "white": "W9", "year": 1999, "result": "*", "reversed": turned, "distance": 0}
        assert best.items() <= found[0].items()
        assert found[0]["played"] == board.san(finished(9, plies=22).peek())


def test_an_interrupted_addition_keeps_what_it_read(tmp_path):
    folder, counted, file = tmp_path / "archive", iter(range(3)), games_file(tmp_path / "a.pgn", range(6))

    def advance(_):
        if next(counted, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        adding.add_games(folder, [file], advance)
    assert run_json("archive", "add", file, "--archive", folder) == {
        "added": 3,
        "duplicates": 3,
        "corrected": 0,
        "skipped": 0,
        "games": 6,
    }


def test_the_stored_archive_opens_and_a_damaged_one_is_named(tmp_path):
    folder = shutil.copytree(STORED / "archive", tmp_path / "archive")
    assert run_json("precedents", "1. e4 e5 2. Nf3 d6", "--archive", folder)["precedents"][0]["white"] == "Morphy, Paul"
    for path in (folder / "index").iterdir():
        path.write_bytes(b"\x93NUMPY")
    assert "Morphy" in run("precedents", "1. e4", "--archive", folder).stdout
    part = folder / "000001.games"
    for about, words in (({"format": 2}, "format 2 cannot be read"), ({"format": 1, "games": [[1]]}, "damaged")):
        part.write_bytes(archives.zip_bytes({"games.json": json.dumps(about).encode(), "moves": b""}))
        assert f"{part}: {words}" in refusal("precedents", "1. e4", "--archive", folder)
    assert "is not an archive" in refusal("precedents", "1. e4", "--archive", tmp_path)


@pytest.mark.parametrize(("start", "end"), [(0, 1), (0, 0.001), (0.02, 0.03), (0.5, 1), (0.999, 1)])
def test_a_damaged_index_is_made_again(tmp_path, start, end):
    run("archive", "add", games_file(tmp_path / "a.pgn", range(6)), "--archive", tmp_path / "a")
    words = ("precedents", finished(4, plies=21).fen(), "--archive", tmp_path / "a", "--json")
    sound, (path,) = run(*words).stdout, (tmp_path / "a" / "index").iterdir()
    content = path.read_bytes()
    first, last = int(start * len(content)), int(end * len(content))
    path.unlink()
    path.write_bytes(content[:first] + bytes(last - first) + content[last:])
    mended = run(*words)
    assert mended.stdout == sound and "index is damaged" in mended.stderr and path.read_bytes() == content


def test_the_index_finds_what_a_wider_search_does(shipped):
    games = archives.read_part(archives.part_paths(archives.SHIPPED_ARCHIVE)[0])[::500]
    agreed = []
    for board in (board_of(game, 10 + 5 * number) for number, game in enumerate(games)):
        usual, thorough = ([each.distance for each in shipped.find(board, 5, most)] for most in (600, 6000))
        assert shipped.find(board, 1)[0].distance == 0
        agreed.append(np.mean(np.equal(usual, thorough)))
    assert np.mean(agreed) >= 0.9


@pytest.mark.parametrize(
    ("moves", "usual"), [("startpos", {"e4", "d4", "Nf3", "c4"}), ("e4", {"e5", "c5", "e6", "c6"})]
)
def test_where_many_games_reach_a_position_the_usual_moves_come_first(shipped, moves, usual):
    board = read_position(moves)
    played = {board.san(each.sequel(1)[0]) for each in shipped.find(board, 3)}
    assert len(played) > 1 and played <= usual


def test_the_moves_of_a_position_are_counted_and_the_sample_is_fair(shipped):
    board = read_position("1. e4 e6 2. d4 d5 3. e5")
    moves = {board.san(each.move): each.games for each in shipped.continuations(board)}
    assert (moves["c5"], moves["Ne7"], sum(moves.values())) == (468, 7, 501)
    # Games are stored by opening, so the first forty by number would all go on alike.
    board.push_san("c5")
    whole, sample = shipped.continuations(board), shipped.find(board, 40)
    assert abs(sum(each.sequel(1) == [whole[0].move] for each in sample) - 40 * whole[0].games / 468) < 2
    assert len({tuple(each.sequel(5)) for each in sample}) > 10
    assert all(renown(each.record) for each in shipped.examples(board, 3))


def test_an_explorer_counts_each_game_once_by_any_order_of_moves(tmp_path):
    games = {
        "Tal, M": "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. O-O Nxe4 5. Qe2 Nxf2 6. a3 Nh3+ 7. Kh1 Ng1 8. a4 Nxe2 1-0",
        "Ann": "1. Nf3 Nf6 2. e4 e5 3. Bc4 Bc5 4. O-O d6 1/2-1/2",
        "Keres, P": "1. e4 e5 2. Bc4 Bc5 3. Nf3 Nf6 4. O-O O-O 0-1",
        "Bob": "1. e4 e5 2. Bc4 Bc5 3. Nf3 Nf6 4. Ng1 Ng8 5. Nf3 Nf6 6. d3 *",
        "Cy": "1. e4 e5 2. Bc4 Bc5 3. Nf3 Nf6 4. Rg1 Ng8 5. Rh1 Nf6 6. c3 1-0",
    }
    (tmp_path / "g.pgn").write_text("".join(f'[White "{name}"]\n\n{moves}\n\n' for name, moves in games.items()))
    run("archive", "add", tmp_path / "g.pgn", "--archive", tmp_path / "a")
    words = ("precedents", "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5", "--archive", tmp_path / "a", "--count", 5)
    found = run_json(*words)
    counted = {each["move"]: (each["games"], each["score"]) for each in found["moves"]}
    assert counted == {"O-O": (3, 0.5), "Ng1": (1, None), "Rg1": (1, 1)}
    assert [each["white"] for each in found["precedents"] if each["played"] == "O-O"] == ["Keres, P", "Ann", "Tal, M"]
    assert " ".join(run(*words).stdout.split()).count("1-0, which its last position does not bear out") == 1


def test_a_central_pawn_matters_more_than_a_piece():
    texts = ("e4 e6 d4 d5 e5 Nc6", "e4 e6 d4 d5 e5 Ne7", "e4 e6 d4 d5 Nc3 Nc6")
    boards = [chess.Board() for _ in texts]
    for board, text in zip(boards, texts, strict=True):
        list(map(board.push_san, text.split()))
    profiles = board_profiles([(board, chess.WHITE) for board in boards])
    same, piece, pawn = distances(profiles, profiles[0])
    assert same == 0 < 3 * piece < pawn


def test_the_usual_plans_and_citations(tmp_path):
    plans = run_json("precedents", FRENCH)["plans"]
    assert ("black", "the pawn break f6") in {(plan["side"], plan["text"]) for plan in plans}
    assert run_json("explain", FRENCH, "--nodes", 1000)["precedent"]["distance"] == 0
    for odd in ("startpos", "1. h4 a5 2. Rh3 Ra6 3. Rb3 Rg6 4. Rxb7 Rxg2 5. f4 f5"):
        assert run_json("analyse", odd, "--nodes", 1000)["precedent"] is None
    run("init", tmp_path / "mine")
    run("case", "add", "chain", "--base", tmp_path / "mine", "--position", FRENCH, "--precedent", 2, "--set", "bonus=5")
    second = run_json("precedents", FRENCH)["precedents"][1]
    assert f" {second['year']})" in run("explain", FRENCH, "--base", tmp_path / "mine", "--nodes", 1000).stdout


def test_similar_knows_a_french_chain():
    nearest = [each["name"] for each in run_json("similar", FRENCH, "--base", "starter")["cases"]]
    assert nearest[0] == "french-chain"


def test_the_shipped_archive_is_large_and_its_index_is_small():
    parts = archives.part_paths(archives.SHIPPED_ARCHIVE)
    assert len(parts) > 20 and sum(path.stat().st_size for path in parts) < 20_000_000
    assert sum(column.nbytes for column in index_of(parts[0]).columns.values()) < 1000 * archives.GAMES_A_PART
