"""Make the shipped archive from the PGN files in a folder: python scripts/make_archive.py GAMES"""

import shutil
import sys
import tempfile
from pathlib import Path

from precedent.casebase.formats.archives import SHIPPED_ARCHIVE, part_paths
from precedent.tools.archive.adding import add_games

with tempfile.TemporaryDirectory() as scratch:
    print(add_games(Path(scratch), sorted(Path(sys.argv[1]).glob("*.pgn*")), lambda _: None))
    for path in part_paths(SHIPPED_ARCHIVE):
        path.unlink()
    for path in part_paths(Path(scratch)):
        shutil.copy(path, SHIPPED_ARCHIVE)
