"""Adding games to an archive. Each part is written whole, so a run that is cut short can simply be run again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....cbr.errors import InputError
from ...formats.archives import GAMES_A_PART, SHIPPED_ARCHIVE, ArchivedGame, part_paths, read_part, write_part
from ...formats.files import require_new
from ...formats.transactions import locked
from .. import pgn
from ..counting import SeenGames, is_unplayed, tell_left_out
from ..skips import Skips
from ..streams import given_encoding, reading_as
from .index import index_of
from .records import facts_of, record_of


@dataclass
class Added:
    added: int = 0
    duplicates: int = 0
    corrected: int = 0  # games that were there under misread names
    skipped: int = 0
    games: int = 0  # in the archive now


def _is_new(seen: SeenGames, record: ArchivedGame) -> bool:
    return seen.is_new((record.fen, record.moves), len(record.moves) // 2, record.white, record.black, record.date)


def records_in(path: Path, tally: Added) -> Iterator[ArchivedGame]:
    skips, unplayed = Skips(path, "games"), 0
    for text in pgn.split_games(path):
        with skips.item(text.place):
            if is_unplayed(game := pgn.parse_game(text)):
                unplayed += 1
            else:
                yield record_of(game)
    skips.finish()
    tell_left_out(path, 0, unplayed)
    tally.skipped += skips.skipped


def _facts_in(path: Path, encoding: str) -> list[tuple[str, ...]]:
    with reading_as(encoding):
        return [facts_of(text.tags) for text in pgn.split_games(path)]


def _correct_names(folder: Path, files: Sequence[Path], encoding: str) -> int:
    """Give the games that were added under a guessed code page their names in the named one. Returns how many."""
    right = {
        guessed: named
        for path in filter(Path.is_file, files)  # a pipe cannot be read again
        for guessed, named in zip(_facts_in(path, ""), _facts_in(path, encoding), strict=False)
        if guessed != named
    }
    count = 0
    for path in part_paths(folder) if right else ():
        records, before = read_part(path), count
        for place, old in enumerate(records):
            if facts := right.get((old.white, old.black, old.event, old.date)):
                records[place], count = replace(old, white=facts[0], black=facts[1], event=facts[2]), count + 1
        if count > before:
            write_part(folder, int(path.stem), records)
    return count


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
        if part_paths(folder) and (encoding := given_encoding()):
            tally.corrected = _correct_names(folder, files, encoding)
        for path in part_paths(folder):
            last, number = read_part(path), int(path.stem)
            for record in last:
                _is_new(seen, record)
            tally.games += len(last)
        saved = len(last)
        try:
            for record in (each for file in files for each in records_in(file, tally)):
                advance(1)
                if not _is_new(seen, record):
                    tally.duplicates += 1
                    continue
                if len(last) == GAMES_A_PART:
                    write_part(folder, number, last)
                    last, number, saved = [], number + 1, 0
                last.append(record)
                tally.added += 1
        finally:
            if len(last) > saved:
                write_part(folder, number, last)
        for path in part_paths(folder):
            index_of(path)
    tally.games += tally.added
    tally.duplicates = max(tally.duplicates - tally.corrected, 0)
    return tally
