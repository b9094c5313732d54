"""What two positions have in common and where they differ, in words. White is the same side in both."""

from collections.abc import Iterator

import chess

from .material import army_words, colour_name, men_of, men_words, squares_words

_PIECES = (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)
_RIGHTS = {"short": chess.Board.has_kingside_castling_rights, "long": chess.Board.has_queenside_castling_rights}
_ADVANCED = 0x0000FFFFFFFF0000


def _alike(ours: chess.Board, theirs: chess.Board) -> Iterator[str]:
    shared = {c: ours.pieces(chess.PAWN, c) & theirs.pieces(chess.PAWN, c) for c in chess.COLORS}
    if ours.pawns and ours.pawns == theirs.pawns == int(shared[True] | shared[False]):
        yield "every pawn"
    else:
        advanced = ((colour, own & _ADVANCED) for colour, own in shared.items())
        yield from (f"{colour_name(colour)}'s {men_words(ours, own)}" for colour, own in advanced if own)
    if all(men_of(ours, colour) == men_of(theirs, colour) for colour in chess.COLORS):
        yield "the material"
    if all(ours.king(colour) == theirs.king(colour) for colour in chess.COLORS):
        yield "the kings' squares"
    for colour in chess.COLORS:
        same = [
            s for kind in _PIECES for s in ours.pieces(kind, colour) & theirs.pieces(kind, colour) & ~chess.BB_BACKRANKS
        ]
        yield from [f"{colour_name(colour)}'s {men_words(ours, same[:3])}"] if same else []


def _unlike(ours: chess.Board, theirs: chess.Board) -> Iterator[str]:
    for colour in chess.COLORS:
        name, here, there = colour_name(colour), men_of(ours, colour), men_of(theirs, colour)
        parts = [f"has {army_words(there - here, 'a ')} more"] if there - here else []
        parts += [f"has {army_words(here - there, 'a ')} less"] if here - there else []
        for kind in (chess.PAWN, chess.KING, *_PIECES):
            moved = theirs.pieces(kind, colour) - ours.pieces(kind, colour)
            former = ours.pieces(kind, colour) - theirs.pieces(kind, colour)
            if moved and former and len(parts) < 3:
                parts.append(f"has the {men_words(theirs, moved)}, not {squares_words(former)}")
        yield from (f"{name} {part}" for part in parts)
        for way, has in _RIGHTS.items():
            if has(ours, colour) != has(theirs, colour) and ours.king(colour) == theirs.king(colour):
                yield f"{name} {'can still' if has(theirs, colour) else 'can no longer'} castle {way}"
    if ours.has_legal_en_passant() != theirs.has_legal_en_passant():
        yield f"{'a' if theirs.has_legal_en_passant() else 'no'} pawn can be taken en passant"
    if ours.turn != theirs.turn:
        yield f"{colour_name(theirs.turn)} is to move"


def compare(ours: chess.Board, theirs: chess.Board) -> tuple[list[str], list[str]]:
    """What is alike, and what is true of `theirs` alone."""
    return list(_alike(ours, theirs)), list(_unlike(ours, theirs))
