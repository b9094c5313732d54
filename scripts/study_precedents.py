"""How good the first precedent at move 15 is, for games held out of the archive:

python scripts/study_precedents.py FOLDER

Every 500th game of the shipped archive is held out, and the rest are put in the new archive FOLDER. The usual query is
set against one that ranks twenty times as many stretches.
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import chess
from precedent.casebase.formats.archives import (
    GAMES_A_PART,
    read_archive,
    write_part,
)
from precedent.casebase.games.archive.finding import Archive
from precedent.casebase.games.archive.records import board_of
from precedent.casebase.games.openings import opening_of

PLY, EVERY, THOROUGH = 28, 500, 12_000
CENTRE = 0x3C3C3C3C3C3C3C3C  # the c- to f-files

folder, records = Path(sys.argv[1]), read_archive()
held = [record for record in records[::EVERY] if len(record.moves) > 2 * PLY]
kept = [record for number, record in enumerate(records) if number % EVERY]
folder.mkdir()
for number, first in enumerate(range(0, len(kept), GAMES_A_PART), 1):
    write_part(folder, number, kept[first : first + GAMES_A_PART])

archive, hits, seconds = Archive(folder), Counter[str](), []
for record in held:
    board, start = board_of(record, PLY), time.perf_counter()
    (found,) = archive.find(board, 1)
    seconds.append(time.perf_counter() - start)
    differ = [board.pieces_mask(chess.PAWN, c) ^ found.aligned.pieces_mask(chess.PAWN, c) for c in chess.COLORS]
    openings = {opening and opening.name for opening in map(opening_of, (board, found.board))}
    hits.update(pawns=not any(differ), centre=not (differ[0] | differ[1]) & CENTRE, opening=len(openings) == 1)
    hits.update(distance=archive.find(board, 1, THOROUGH)[0].distance == found.distance)
usual = statistics.median(seconds)
print(f"{len(held)} games. The first query takes {seconds[0]:.1f} s, and later ones {usual:.3f} s.")
print(", ".join(f"the same {what} in {count / len(held):.0%}" for what, count in hits.items()))
