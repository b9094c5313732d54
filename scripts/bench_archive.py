"""How indexing and queries grow with an archive:

python scripts/bench_archive.py GAMES FOLDER

The games in the PGN files of GAMES are added once, and then ten times over, with each copy a ply shorter than the last
so that none is a duplicate. Times are of the processor.
"""

import resource
import statistics
import sys
import time
from pathlib import Path

from precedent.casebase.ordinary import ordinary_positions
from precedent.tools.archive.adding import add_games
from precedent.tools.archive.finding import Archive
from precedent.tools.formats.pgn import split_games

folder = Path(sys.argv[2])
folder.mkdir()
for copy in range(10):
    with (folder / f"{copy}.pgn").open("w") as file:
        for game in (game for path in sorted(Path(sys.argv[1]).glob("*.pgn*")) for game in split_games(path)):
            tags = "".join(f'[{name} "{game.tags.get(name, "?")}"]\n' for name in ("White", "Black", "Date"))
            file.write(f"{tags}\n{' '.join(game.words[: len(game.words) - copy])} *\n\n")
for copies in (1, 10):
    start, own = time.process_time(), folder / f"archive-{copies}"
    tally = add_games(own, [folder / f"{copy}.pgn" for copy in range(copies)], lambda _: None)
    adding, memory = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    archive, queries = Archive(own), []
    for board in ordinary_positions()[::40]:
        start = time.process_time()
        archive.find(board, 5)
        queries.append(time.process_time() - start)
    size = sum(path.stat().st_size for path in own.rglob("*.*")) >> 20
    print(f"{tally.games:,} games: {adding:.0f} s and {memory} MB to add, {size} MB on disk;", end=" ")
    print(f"a query takes {statistics.median(queries):.3f} s, and {max(queries):.3f} s at most", flush=True)
