"""The PGN that we write is standard, and holds all that the game held."""

import subprocess

import pytest
from precedent.casebase.games import pgn
from precedent.casebase.games.recording import game_text, tags_of
from precedent.cbr.errors import InputError
from support import program

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"
WRITTEN = [
    ('[Result "?"]\n1. e4 *', '[Result "*"]\n\n1. e4 *'),
    ('[Result "1-0 ff"]\n1. e4 1-0', '[Result "1-0"]\n[OriginalResult "1-0 ff"]\n\n1. e4 1-0'),
    ('[Result "\u00bd-\u00bd"]\n1. e4', '[Result "1/2-1/2"]\n\n1. e4 1/2-1/2'),
    ('[Result "1-0"]\n1. e4 0-1', '[OriginalResult "1-0, but the moves end with 0-1"]\n\n1. e4 *'),
    ("1. f3 e5 2. g4 Qh4# *", "Qh4# 0-1"),
    (f'[FEN "{AFTER_E4};"]\n1... e5 *', f'[FEN "{AFTER_E4}"]\n[SetUp "1"]\n\n1... e5 *'),
    ('[FEN "4k3/8/8/8/8/8/8/4K2R w KQ \u2013"]\n1. 0-0 *', '[FEN "4k3/8/8/8/8/8/8/4K2R w K - 0 1"]'),
    ('[Variant "From Position"]\n[FEN "6k1/8/8/8/8/8/8/1K4R1 b G - 0 1"]\n1... Kh7 2. O-O *', '[Variant "Chess960"]'),
    ('[Time-Control "9"]\n[Time_Control "8"]\n1. e4 *', '[Time_Control_ "9"]\n[Time_Control "8"]'),
    ("1. e4 (1.\u2658f3!? \u265ef6 (1...d7-d5 +=) 2.c4) e5 *", "( 1. Nf3 $5 Nf6 ( 1... d5 $14 ) 2. c4 ) 1... e5"),
    ("1. e4 e5 (1... Z0 2. d4 1-0) *", "( 1... -- 2. d4 { 1-0 } )"),
    ("1. e4 (1. d4 Sf6 {x} 2. c4) (wrong) () *", "( 1. d4 { Sf6 x 2. c4 } ) { wrong } *"),
    ('[Event "x"]\n\n$1 (1. d4) 1. e4 (1. c4) $2 *', "{ $1 } 1. e4 $2 ( 1. c4 ) ( 1. d4 ) *"),
    ("1. e4 ; a {b} c\ne5 *", "{ a (b) c }"),
    ("1. e4 {\ue028f3 a\u200cb\u200f \x1b\nc\n\n\nd\n\n% e} *", "{ \ue028f3 a\u200cb\u200f c\n\nd % e }"),
]


@pytest.fixture
def rewritten(tmp_path):
    def through(text):
        (tmp_path / "g.pgn").write_text(text, encoding="utf-8")
        game = pgn.read_game(tmp_path / "g.pgn", 1)
        return game_text(game.board, tags_of(game), game.notes)

    return through


@pytest.mark.parametrize(("given", "expected"), WRITTEN, ids=range(len(WRITTEN)))
def test_a_game_is_written_in_the_standard_form_and_is_then_stable(rewritten, given, expected):
    text = rewritten(given)
    assert expected in text and rewritten(text) == text


def test_pgn_extract_finds_no_fault(rewritten):
    games = "".join(rewritten(given) for given, _ in WRITTEN).encode()
    done = subprocess.run([program("pgn-extract"), "--quiet", "-s"], input=games, capture_output=True)
    assert (done.stderr, done.stdout.count(b"[Event ")) == (b"", len(WRITTEN))


def test_a_comment_longer_than_a_line_may_be_can_be_read_back(rewritten):
    text = rewritten("1. e4 {" + ("word " * 1000 + "\n") * 220 + "} *")
    assert rewritten(text).count("word") == 220_000


@pytest.mark.parametrize("game", ["1. e4 {{{}}} *", "1. e4 *\n\n{{{}}}", "{{{}}}\n1. e4 *"])
@pytest.mark.parametrize("line", ["x" * 30, "x" + " " * 30])
def test_a_comment_past_the_limit_is_an_error(rewritten, monkeypatch, game, line):
    monkeypatch.setattr(pgn, "MAX_NOTES", 100)
    with pytest.raises(InputError, match="longer than the limit"):
        rewritten(game.format(f"{line}\n" * 10))
