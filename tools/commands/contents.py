"""The table of contents that `--help` shows: each command under what a person is doing, with a line and an example."""

from typing import NamedTuple


class Entry(NamedTuple):
    summary: str
    example: str = ""  # what follows the command's name


_FRENCH = '"1. e4 e6 2. d4 d5 3. e5"'
CONTENTS = {
    "Study positions and games": {
        "board": Entry("Explore, teach, play and review in your browser.", "--base mine"),
        "analyse": Entry("Find the best move, and say why.", f"{_FRENCH} --lines 3"),
        "explain": Entry("Say why a position has its score.", f"{_FRENCH} --move c5 --versus Nc6"),
        "precedents": Entry("Find master games like a position, and their plans.", _FRENCH),
        "review": Entry("Find the mistakes in a game.", "games.pgn --game 2 --pgn annotated.pgn"),
        "report": Entry("Find a player's recurring mistakes.", "games.pgn --player Tal --puzzles puzzles.pgn"),
        "archive": Entry("Keep your own games as precedents.", "add games.pgn --archive my-games"),
        "play": Entry("Play a game in the terminal.", "--elo 1400 --side black"),
    },
    "Make your own player": {
        "init": Entry("Start a base of cases.", "mine"),
        "teach": Entry("Correct a move or a verdict.", f"{_FRENCH} --best b6 --base mine --name bishop"),
        "case": Entry("Add, change, read and test cases.", "list --base mine"),
        "impact": Entry("Show what one case does.", "bishop --base mine"),
        "similar": Entry("Find the cases nearest to a position.", f"{_FRENCH} --base starter"),
        "index": Entry("Check a base, and show how wide its cases are.", "--base mine"),
        "pack": Entry("Put a base into one file, to share it.", "mine"),
        "gui-setup": Entry("Make a launcher for a chess GUI.", 'mine --name "My player"'),
    },
    "Look things up": {
        "bases": Entry("List the shipped bases."),
        "components": Entry("List what a case can weigh.", "king_attack"),
        "features": Entry("List what a case can test.", "us.opposition"),
        "schema": Entry("Print the schema of case files, for an editor."),
    },
    "Measure strength": {
        "compare": Entry("Set a base against handcrafted and its own parent.", "mine --games 200"),
        "match": Entry("Play two players against each other.", "mine stockfish --tc 10+0.1 --games 100"),
        "tournament": Entry("Rate several players.", "active solid standard --nodes 2000"),
        "suite": Entry("Solve a file of test positions.", "wac.epd --time 1"),
        "bench": Entry("Time the search.", "--base handcrafted"),
    },
    "Learn from data": {
        "label": Entry("Have an engine score positions.", "games.pgn --teacher stockfish --out data"),
        "learn": Entry("Learn cases from those scores.", "data --cases 1000 --out learned"),
        "tune": Entry("Fit one function to them.", "data --out tuned"),
        "prune": Entry("Remove the cases that do no good.", "data --base learned --dry-run"),
    },
    "Set up": {
        "warm-up": Entry("Compile the search now."),
        "completion": Entry("Print the script for a shell's completion.", "bash"),
        "perft": Entry("Check move generation.", "startpos 5"),
    },
}
COMMANDS = {name: entry for section in CONTENTS.values() for name, entry in section.items()}
EXAMPLES = {name: entry.example for name, entry in COMMANDS.items()} | {
    "archive add": "games.pgn --archive my-games",
    "case add": f"chain --base mine --position {_FRENCH} --set us.space=130%",
    "case copy": "lucena --from classics --base mine",
    "case edit": "chain --base mine --set us.space=120%",
    "case import": "study.pgn --base mine",
    "case list": "--base mine",
    "case redo": "--base mine",
    "case remove": "chain --base mine",
    "case show": "chain --base mine",
    "case suggest": f"--position {_FRENCH} --side black",
    "case test": "--base mine",
    "case undo": "--base mine",
}
