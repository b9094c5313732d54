"""What authored cases cost, as a share of `standard`'s nodes a second in the same run. Use an idle machine:

python scripts/bench_authored.py FOLDER

The imported bases are made in FOLDER, from seeded positions of the shipped games, and are kept for the next run.
"""

import random
import subprocess
import sys
import time
from pathlib import Path

from precedent.casebase.formats.archives import read_archive
from precedent.casebase.games.archive.records import board_of
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.engine.clock import Limits
from precedent.tools.matches.benchmark import side_by_side
from precedent.tools.system.processes import OWN_COMMAND
from precedent.tools.system.warming import warm_up


def run(*words: object) -> float:
    start = time.perf_counter()
    subprocess.run([*OWN_COMMAND, *map(str, words)], check=True, capture_output=True)
    return time.perf_counter() - start


def imported(folder: Path, count: int) -> Path:
    if not folder.exists():
        chance, lines = random.Random(1), set[str]()
        games = [game for game in read_archive() if len(game.moves) > 80]
        while len(lines) < count:
            game = chance.choice(games)
            lines.add(board_of(game, chance.randrange(16, len(game.moves) // 2)).epd())
        run("init", folder)
        (folder / "positions.epd").write_text("\n".join(sorted(lines)))
        run("case", "import", folder / "positions.epd", "--base", folder, "--set", "us.mobility=120%")
    return folder


warm_up()
folders = [imported(Path(sys.argv[1]) / f"imported-{count}", count) for count in (1000, 10_000)]
bases = [load_base(name) for name in ("standard", "classics", "active", "aggressive", "defensive", "solid", *folders)]
speeds = side_by_side(bases, "tree", Limits(nodes=50_000), repeats=2)
for base, speed in zip(bases, speeds, strict=True):
    print(f"{base.name:16}{speed.rate:>12,}{speed.rate / speeds[0].rate:6.0%}")
for base in (bases[1], *bases[-2:]):
    start = time.perf_counter()
    Evaluator(base)
    print(f"{base.name}: the index is induced and laid out in {time.perf_counter() - start:.2f} s")
start = time.perf_counter()
load_base(folders[1])
print(f"10,000 cases load in {time.perf_counter() - start:.1f} s")
seconds = run("case", "add", "more", "--base", folders[1], "--position", "1. e4 e6 2. d4 d5 3. e5", "--set", "bonus=5")
starting = run("case", "list", "--base", "starter")
print(f"`case add` takes {seconds:.1f} s there, of which starting up takes {starting:.1f}")
run("case", "undo", "--base", folders[1])
