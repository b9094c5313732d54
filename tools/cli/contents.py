"""The table of contents that `--help` shows: each command under what a person is doing, with a line and an example."""

from typing import NamedTuple


class CommandSummary(NamedTuple):
    summary: str
    example: str = ""  # what follows the command's name


_FRENCH = '"1. e4 e6 2. d4 d5 3. e5"'
CONTENTS = {
    "Study positions and games": {
        "board": CommandSummary("Explore, teach, play and review in your browser.", "--base mine"),
        "analyse": CommandSummary("Find the best move, and say why.", f"{_FRENCH} --lines 3"),
        "explain": CommandSummary("Say why a position has its score.", f"{_FRENCH} --move c5 --versus Nc6"),
        "precedents": CommandSummary("Find master games like a position, and their plans.", _FRENCH),
        "review": CommandSummary("Find the mistakes in a game.", "games.pgn --game 2 --pgn annotated.pgn"),
        "report": CommandSummary("Find a player's recurring mistakes.", "games.pgn --player Tal --puzzles puzzles.pgn"),
        "archive": CommandSummary("Keep your own games as precedents.", "add games.pgn --archive my-games"),
        "play": CommandSummary("Play a game in the terminal.", "--elo 1400 --side black"),
    },
    "Make your own player": {
        "init": CommandSummary("Start a base of cases.", "mine"),
        "teach": CommandSummary("Correct a move or a verdict.", f"{_FRENCH} --best b6 --base mine --name bishop"),
        "diagnose": CommandSummary("Find what a base gets wrong, and draft cases.", "--base mine --teacher stockfish"),
        "case": CommandSummary("Add, change, fit, read and test cases.", "list --base mine"),
        "impact": CommandSummary("Show what one case does, and whether it helps.", "bishop --base mine"),
        "similar": CommandSummary("Find the cases nearest to a position.", f"{_FRENCH} --base starter"),
        "index": CommandSummary("Check a base, and show how wide its cases are.", "--base mine"),
        "pack": CommandSummary("Put a base into one file, to share it.", "mine"),
        "gui-setup": CommandSummary("Make a launcher for a chess GUI.", 'mine --name "My player"'),
    },
    "Look things up": {
        "bases": CommandSummary("List the shipped bases."),
        "components": CommandSummary("List what a case can weigh.", "king_attack"),
        "features": CommandSummary("List what a case can test.", "us.opposition"),
        "schema": CommandSummary("Print the schema of case files, for an editor."),
    },
    "Measure strength": {
        "compare": CommandSummary("Set a base against handcrafted and its own parent.", "mine --games 200"),
        "match": CommandSummary("Play two players against each other.", "mine stockfish --tc 10+0.1 --games 100"),
        "tournament": CommandSummary("Rate several players.", "active solid standard --nodes 2000"),
        "suite": CommandSummary("Solve a file of test positions.", "wac.epd --time 1"),
        "bench": CommandSummary("Time the search.", "--base handcrafted"),
    },
    "Learn from data": {
        "label": CommandSummary("Have an engine score positions.", "games.pgn --teacher stockfish --out data"),
        "learn": CommandSummary("Learn cases from those scores.", "data --cases 1000 --out learned"),
        "tune": CommandSummary("Fit one function to them.", "data --out tuned"),
        "prune": CommandSummary("Remove the cases that do no good.", "data --base learned --dry-run"),
    },
    "Set up": {
        "warm-up": CommandSummary("Compile the search now."),
        "completion": CommandSummary("Print the script for a shell's completion.", "bash"),
        "perft": CommandSummary("Check move generation.", "startpos 5"),
    },
}
COMMANDS = {name: entry for section in CONTENTS.values() for name, entry in section.items()}
EXAMPLES = {name: entry.example for name, entry in COMMANDS.items()} | {
    "archive add": "games.pgn --archive my-games",
    "case add": f"chain --base mine --position {_FRENCH} --set us.space=130%",
    "case copy": "lucena --from standard --base mine",
    "case edit": "chain --base mine --set us.space=120%",
    "case fit": "chain --base mine --teacher stockfish",
    "case import": "study.pgn --base mine",
    "case list": "--base mine",
    "case redo": "--base mine",
    "case remove": "chain --base mine",
    "case show": "chain --base mine",
    "case suggest": f"--position {_FRENCH} --side black",
    "case test": "--base mine",
    "case undo": "--base mine",
}
