"""How good the first precedent at move 15 is, for games held out of the archive:

python scripts/study_precedents.py GAMES FOLDER

Every thirtieth game of the shipped archive is held out, and the rest are put in the new archive FOLDER. An opening's
family is the letter and first digit of its ECO tag in the PGN files of GAMES.
"""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import chess
import numpy as np
from precedent.casebase.formats.archives import GAMES_A_PART, SHIPPED_ARCHIVE, part_paths, read_part, write_part
from precedent.casebase.loading import load_base
from precedent.cbr.board.samples import SAMPLE
from precedent.cbr.index.measuring import measure_boards, measure_samples
from precedent.cbr.index.profiles import PROFILE_FEATURES, profiles
from precedent.tools.archive.finding import Archive
from precedent.tools.archive.records import board_of, record_of, replay
from precedent.tools.formats.pgn import read_games

PLY = 28
CENTRE = 0x3C3C3C3C3C3C3C3C  # the c- to f-files

files, folder = sorted(Path(sys.argv[1]).glob("*.pgn*")), Path(sys.argv[2])
families = {record_of(game).moves: game.tags.get("ECO", "")[:2] for path in files for game in read_games(path)}
records = [record for path in part_paths(SHIPPED_ARCHIVE) for record in read_part(path)]
held = [record for record in records[::30] if len(record.moves) > 2 * PLY and not record.fen]
kept = [record for number, record in enumerate(records) if number % 30]
folder.mkdir()
for number, first in enumerate(range(0, len(kept), GAMES_A_PART), 1):
    write_part(folder, number, kept[first : first + GAMES_A_PART])

# For comparison: the distance of `--retrieval nearest`, to every position from move 8 to move 25.
base, places, rows = load_base("handcrafted"), [], []
for ply, games, boards, turns in replay(kept):
    if 14 <= ply <= 50:
        samples = np.zeros(len(games), SAMPLE)
        samples["board"], samples["side"] = boards[:, ::2] | boards[:, 1::2] << 4, turns
        rows.append(profiles(base, measure_samples(samples, PROFILE_FEATURES)[:, 0]).astype(np.int16))
        places += [(game, ply) for game in games.tolist()]
columns = np.ascontiguousarray(np.concatenate(rows).T)

archive, hits, found_of_five, seconds = Archive(folder), Counter[tuple[str, str]](), 0, []
for record in held:
    board, start = board_of(record, PLY), time.perf_counter()
    indexed = archive.find(board, 5)
    seconds.append(time.perf_counter() - start)
    every = archive.find(board, 5, exhaustive=True)
    found_of_five += len({each.number for each in indexed} & {each.number for each in every})
    own = profiles(base, measure_boards([(board, chess.WHITE)], PROFILE_FEATURES))[0].astype(np.int16)
    game, ply = places[np.argmin(sum(abs(column - value) for column, value in zip(columns, own, strict=True)))]
    firsts = {name: (found[0].record, found[0].aligned) for name, found in (("index", indexed), ("exhaustive", every))}
    for name, (other, there) in (firsts | {"nearest": (kept[game], board_of(kept[game], ply))}).items():
        differ = [board.pieces_mask(chess.PAWN, c) ^ there.pieces_mask(chess.PAWN, c) for c in chess.COLORS]
        same_centre, same_family = not (differ[0] | differ[1]) & CENTRE, families[record.moves] == families[other.moves]
        hits.update({(name, "pawns"): not any(differ), (name, "centre"): same_centre, (name, "family"): same_family})
print(f"{len(held)} games. The index finds {found_of_five / 5 / len(held):.1%} of the exhaustive top five.")
print(f"A query takes {statistics.median(seconds):.3f} s, and {max(seconds):.3f} s at most.")
for (name, what), count in hits.items():
    print(f"{name}: the same {what} in {count / len(held):.0%}")
