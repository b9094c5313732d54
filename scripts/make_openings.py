"""Make the catalogue of openings from pgn-extract's: python scripts/make_openings.py /usr/share/pgn-extract/eco.pgn"""

import re
import sys
from pathlib import Path

import chess.pgn
from precedent.casebase.games.openings import CATALOGUE

HEAD = """\
# Names of openings: ECO code, opening, variation and position. From eco.pgn in pgn-extract, by David J. Barnes, after
# Ewart Shaw, Franz Hemmer and others. Copyright 1994-2018 David Barnes, under the GNU GPL, version 3 or later.
"""
IN_FULL = {
    "QGD": "Queen's gambit declined",
    "QGA": "Queen's gambit accepted",
    "KGA": "King's gambit accepted",
    "KGD": "King's gambit declined",
    "KP": "King's pawn",
    "Latvian counter-gambit": "Latvian gambit",
}


def family(name: str) -> str:
    """The source has `Sicilian` beside `Sicilian defence`, and `Petrov` beside `Petrov's defence`."""
    return re.sub(r"('s)?( defence| opening| game)?$", "", name.casefold(), count=1).replace(
        "latvian gambit", "latvian"
    )


rows, fullest = {}, {}
with Path(sys.argv[1]).open(encoding="latin-1") as file:
    while game := chess.pgn.read_game(file):
        if text := game.headers.get("Opening"):
            text = re.sub(rf"\b({'|'.join(IN_FULL)})\b", lambda short: IN_FULL[short[0]], " ".join(text.split()))
            name, *rest = re.split(r"[:,] ?| (?=with )", re.sub(r" \(.*?\)", "", text))
            fullest[family(name)] = max(fullest.get(family(name), ""), name[0].upper() + name[1:], key=len)
            rest += filter(None, [" ".join(game.headers.get("Variation", "").split())])
            rows[game.end().board().epd()] = (game.headers["ECO"], family(name), ", ".join(rest))
lines = [f"{code}\t{fullest[key]}\t{variation}\t{epd}\n" for epd, (code, key, variation) in rows.items()]
CATALOGUE.write_text(HEAD + "".join(lines), "utf-8")
