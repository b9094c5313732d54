"""Make the shipped archive from the GNU Chess book, which is in the public domain:

precedent archive add gnuchess-book-1.02.pgn.xz --archive RAW
python scripts/make_archive.py RAW

The book has wrong names and dates, and games that stand twice in different forms. Those that can be told are left out.
"""

import re
import statistics
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from precedent.casebase.formats.archives import (
    GAMES_A_PART,
    SHIPPED_ARCHIVE,
    ArchivedGame,
    part_paths,
    read_archive,
    write_part,
)
from precedent.casebase.games.archive.records import year_of
from precedent.casebase.games.names import surname

FIRST_YEAR, LAST_YEAR = 1800, 2002
LONGEST_GAP, LONGEST_HALF = 10, 45  # years: between a player's games, and from the middle of a career to its end
LEAST_PLIES, SAME_PLIES = 24, 40


def tidied(game: ArchivedGame) -> ArchivedGame:
    """Names carry countries and titles, and places the round or a journal's reference."""
    white, black = (re.sub(r"(\s*\(\w*\)?| W?[GIF]M)+$", "", name) for name in (game.white, game.black))
    event = re.sub(r"^[\d.?]+(, |$)| \d+/\(?\d+.*| ?\[.*", "", game.event)
    return replace(game, white=white, black=black, event=event)


def career(years: list[int]) -> range:
    """The run of years, without a long gap, that holds the middle game."""
    middle, gaps = statistics.median_low(years), [(a, b) for a, b in pairwise(sorted(years)) if b - a > LONGEST_GAP]
    first = max([min(years), middle - LONGEST_HALF, *(after for _, after in gaps if after <= middle)])
    last = min([max(years), middle + LONGEST_HALF, *(before for before, _ in gaps if before >= middle)])
    return range(first, last + 1)


def fault_of(game: ArchivedGame) -> str:
    names, year = [surname(name).lower() for name in (game.white, game.black)], year_of(game) or 0
    if any(len(name.strip("?.")) < 2 or name == "nn" for name in names) or game.white == game.black:
        return "no players"
    if not (game.white + game.black + game.event).isascii():
        return "a name in an unknown code page"
    if not FIRST_YEAR <= year <= LAST_YEAR:
        return "no year"
    if year not in careers[game.white] or year not in careers[game.black]:
        return "outside a player's career"
    if game.result == "*" or game.fen or len(game.moves) < 2 * LEAST_PLIES:
        return "short or unfinished"
    # The same opening twenty moves deep, between the same players or in one year with one of them, is the same game.
    keys = {(game.moves[: 2 * SAME_PLIES], year, name) for name in names} | {(game.moves[: 4 * SAME_PLIES], 0, "")}
    keys.add((game.moves[: 2 * SAME_PLIES], 0, " ".join(name.split()[0] for name in names)))
    is_known = not seen.isdisjoint(keys)
    seen.update(keys)
    return "duplicate" if is_known else ""


games = list(map(tidied, read_archive(Path(sys.argv[1]))))
years, seen = defaultdict(list), set()
for game in games:
    for name in (game.white, game.black):
        years[name].append(year_of(game) or 0)
careers = {name: career([year for year in own if year] or [0]) for name, own in years.items()}
faults = [fault_of(game) for game in games]
# Games in the order of their moves share long openings with their neighbours, and so compress well.
kept = sorted((game for game, fault in zip(games, faults, strict=True) if not fault), key=lambda game: game.moves)
for path in part_paths(SHIPPED_ARCHIVE):
    path.unlink()
for number, first in enumerate(range(0, len(kept), GAMES_A_PART), 1):
    write_part(SHIPPED_ARCHIVE, number, kept[first : first + GAMES_A_PART])
print(f"Kept {len(kept):,} of {len(games):,} games. Left out: {dict(Counter(filter(None, faults)))}")
