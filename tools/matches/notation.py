"""A played game as PGN, with comments in the form that fastchess and Cute Chess write."""

import re

from ...casebase.games.pgn import RESULTS
from ...casebase.games.recording import comment, game_text
from .games import MATE_SCORE, MatchGame
from .players import Allowance, Player

_LONGEST_MATE = 1000
_LONGEST_TAG = 255
_TERMINATIONS = {"illegal move": "rules infraction"}  # PGN's words, where they differ from ours


def _score_text(score: int) -> str:
    moves = MATE_SCORE - abs(score)
    if 0 <= moves < _LONGEST_MATE:
        return f"+M{2 * moves - 1}" if score > 0 else f"-M{2 * moves}"
    return f"{score / 100:+.2f}" if score else "0.00"


def _time_control(allowance: Allowance) -> str:
    """PGN has no form for a fixed time a move, so that is written as fastchess and Cute Chess write it."""
    return str(allowance.clock or (f"{allowance.move_time:g}/move" if allowance.move_time else "-"))


def to_pgn(game: MatchGame, players: dict[str, Player]) -> str:
    board, tags = game.final_board(), {"Event": "Precedent match", "Date": game.date, "Round": str(game.number + 1)}
    tags |= {"White": game.white, "Black": game.black, "Result": RESULTS[game.points]}
    tags["Termination"] = _TERMINATIONS.get(game.termination, game.termination)
    white, black = (_time_control(players[name].allowance) for name in (game.white, game.black))
    tags |= {"TimeControl": white} if white == black else {"WhiteTimeControl": white, "BlackTimeControl": black}
    notes = ["book"] * len(game.opening.moves)
    for score, depth, seconds in zip(game.scores, game.depths, game.seconds, strict=True):
        notes.append(f"{seconds:.3f}s" if score is None else f"{_score_text(score)}/{depth} {seconds:.3f}s")
    # An engine's last words go only into the tag, because a long path in a comment could not be wrapped.
    notes[-1:] = [", ".join([*notes[-1:], re.sub(r"; it (said|wrote).*", ")", game.reason)])]
    tags |= {"Forfeit": game.reason[:_LONGEST_TAG]} if game.forfeited else {}
    return game_text(board, tags, {ply: [comment(note)] for ply, note in enumerate(notes, bool(board.move_stack))})
