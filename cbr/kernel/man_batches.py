"""Recording, for a batch of positions, the leaves that they reach and each man's terms and answers."""

from typing import Annotated

from ..board.squares import PAWN
from ..components.men import Surroundings, gather_surroundings
from ..components.view import View
from ..native import I16, I32, Array, Span, Struct, entry, inline, kernel, struct
from ..native.primitives import items, local, lowest, popcount, without_lowest, words
from .arrays import TreeNode
from .batches import Batch, load_row
from .man_rules import ManTerms, count_man_terms
from .men import function_reached
from .trees import walk_trees

MAX_MAN_QUESTIONS = 128


@struct
class ManRecord(Struct):
    terms: ManTerms
    answers: Annotated[Array[int], MAX_MAN_QUESTIONS // 64]
    root: I16
    view: I16  # his colour
    sample: I32
    function: int


@struct
class ManBatch(Struct):
    men: Span[ManRecord]
    length: int
    leaves: Span[I32]  # by sample, colour and whole-board tree
    questions: Span[TreeNode]  # by root and question; empty if no answers are wanted


@kernel
def _answer(out: ManBatch, view: View, man: ManRecord) -> None:
    sets, questions = words(view), items(out.questions)
    for half in range(MAX_MAN_QUESTIONS // 64):
        bits, first = 0, MAX_MAN_QUESTIONS * man.root + 64 * half
        for bit in range(64):
            asked = questions[first + bit]
            bits |= int(popcount(sets[asked.word] & asked.mask) >= asked.threshold) << bit
        man.answers[half] = bits


@inline
def _record(batch: Batch, out: ManBatch, around: Surroundings, colour: int, root: int, attacks: int) -> None:
    man, view, trees = out.men[out.length], batch.state.views[colour], batch.state.compiled.men
    count_man_terms(around, root, attacks, man.terms)
    man.root, man.view = root, colour
    man.function = function_reached(trees, view, root, trees.pawn_levels if root >> 6 == PAWN else trees.piece_levels)
    if len(out.questions):
        _answer(out, view, man)
    out.length += 1


@entry
def record_men(batch: Batch, out: ManBatch, length: int) -> None:
    """Each side's pawns come in the order of their squares, and then its pieces in that of `View.pieces`."""
    state, around = batch.state, local(Surroundings)
    whole_board = len(out.leaves) // (2 * len(batch.rows))
    out.length = 0
    for sample in range(length):
        load_row(batch, batch.rows[sample])
        batch.rows[sample].phase = state.views[0].phase
        if whole_board:
            walk_trees(state)
        first = out.length
        for colour in range(2):
            view = state.views[colour]
            for tree in range(whole_board):
                out.leaves[(2 * sample + colour) * whole_board + tree] = state.leaves[colour][tree]
            gather_surroundings(view, around)
            pawns = view.us.men[PAWN]
            while pawns:
                _record(batch, out, around, colour, 64 * PAWN + lowest(pawns), 0)
                pawns = without_lowest(pawns)
            for index in range(view.piece_count + 1):
                piece = view.pieces[index]
                _record(batch, out, around, colour, 64 * piece.kind + piece.square, piece.attacks)
        for index in range(first, out.length):
            out.men[index].sample = sample
