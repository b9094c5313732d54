"""Adding games to an archive. Each part is written whole, so a run that is cut short can simply be run again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from ....cbr.errors import InputError
from ...formats.archives import GAMES_A_PART, SHIPPED_ARCHIVE, ArchivedGame, part_paths, read_part, write_part
from ...formats.files import require_new
from ...formats.transactions import locked
from .. import pgn
from ..counting import SeenGames, is_unplayed, tell_left_out
from ..skips import Skips
from ..streams import is_guessed
from .index import index_of
from .misreadings import Misreadings
from .records import record_of


@dataclass
class Added:
    added: int = 0
    duplicates: int = 0
    corrected: int = 0  # games that were there under misread names
    skipped: int = 0
    games: int = 0  # in the archive now


def _is_new(seen: SeenGames, record: ArchivedGame) -> bool:
    return seen.is_new((record.fen, record.moves), len(record.moves) // 2, record.white, record.black, record.date)


def _records(path: Path, tally: Added) -> Iterator[ArchivedGame]:
    skips, unplayed = Skips(path, "games"), 0
    for text in pgn.split_games(path):
        record = None
        with skips.item(text.place):
            game = pgn.parse_game(text)
            record = None if is_unplayed(game) else record_of(game)
            unplayed += record is None
        yield from filter(None, [record])
    skips.finish()
    tell_left_out(path, 0, unplayed)
    tally.skipped += skips.skipped


def _is_trusted(path: Path) -> bool:
    """A guess must not undo a correction."""
    return not is_guessed(path, pgn.SUFFIXES)


def add_games(folder: Path, files: Sequence[Path], advance: Callable[[int], None]) -> Added:
    if folder.resolve() == SHIPPED_ARCHIVE.resolve() and part_paths(folder):
        raise InputError("the shipped archive cannot be changed; name a folder of your own")
    if missing := next((path for path in files if not path.exists()), None):
        raise InputError(f"{missing}: no such file or directory")
    if not part_paths(folder):
        require_new(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        tally, seen, last, number = Added(), SeenGames(), list[ArchivedGame](), 1
        misreadings, is_trusted = Misreadings(), cache(_is_trusted)
        for path in part_paths(folder):
            last, number = read_part(path), int(path.stem)
            for place, record in enumerate(last):
                _is_new(seen, record)
                misreadings.note(number, place, record)
            tally.games += len(last)
        saved = len(last)
        try:
            for path, record in ((file, each) for file in files for each in _records(file, tally)):
                advance(1)
                corrected = misreadings.match(record, partial(is_trusted, path))
                if not _is_new(seen, record) or corrected is not None:
                    tally.corrected += bool(corrected)
                    tally.duplicates += not corrected
                    continue
                if len(last) == GAMES_A_PART:
                    write_part(folder, number, last)
                    last, number, saved = [], number + 1, 0
                misreadings.note(number, len(last), record)
                last.append(record)
                tally.added += 1
        finally:
            if len(last) > saved:
                write_part(folder, number, last)
        for path in part_paths(folder):
            if better := misreadings.corrections.get(int(path.stem)):
                write_part(folder, int(path.stem), [better.get(n, old) for n, old in enumerate(read_part(path))])
            index_of(path)
    tally.games += tally.added
    return tally
