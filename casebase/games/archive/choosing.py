"""Which of several equally similar games is best to cite: one by well-known players, with a result that can be
believed."""

import re

import chess

from ....cbr.explain.exchanges import best_capture, threat
from ....cbr.explain.words.material import material_lead
from ...formats.archives import ArchivedGame

# An archive holds no ratings. These are the champions and their chief rivals, in the usual spellings.
_WELL_KNOWN = frozenset(
    """
    alekhine anand anderssen aronian beliavsky bogoljubow bogoljubov botvinnik bronstein capablanca carlsen caruana
    chigorin euwe fischer flohr gelfand geller gligoric gukesh huebner ivanchuk kamsky karjakin karpov kasparov keres
    korchnoi kortchnoi kortschnoj kramnik larsen lasker leko ljubojevic maroczy morozevich morphy najdorf nakamura
    nepomniachtchi nimzowitsch petrosian pillsbury polgar polugaevsky portisch reshevsky reti rubinstein schlechter
    shirov short smyslov spassky steinitz svidler taimanov tal tarrasch tartakower timman topalov
    """.split()  # noqa: SIM905
)
_DECISIVE_LEAD = 3  # pawns


def renown(record: ArchivedGame) -> int:
    """Count the game's well-known players. Archives give the surname first."""
    return sum(re.split(r"\W", name.lower())[0] in _WELL_KNOWN for name in (record.white, record.black))


def belies(end: chess.Board, result: str) -> bool:
    """Tell whether a game's last position speaks against its result: the winner is mated, or is a piece behind.

    A player may also win when behind, by an attack or on time, so this is only a reason for doubt.
    """
    winner = {"1-0": chess.WHITE, "0-1": chess.BLACK}.get(result)
    if end.is_checkmate() or end.is_stalemate():
        return result not in ("*", end.result())
    if winner is None:
        return False
    to_come = best_capture(end) if end.turn == winner else threat(end, not winner)
    return material_lead(end, not winner) - to_come >= _DECISIVE_LEAD
