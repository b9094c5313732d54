"""Walking the learned trees. No step branches, and all the walks go together, so their waits for memory overlap."""

from ..board.squares import DISTANCE, PAWN
from ..native import entry, inline, kernel
from ..native.primitives import items, popcount, words
from ..view import Army, View, has_opposite_bishops, king_of, piece_material
from .arrays import Derivation, Fork, Stand
from .state import Judge


@inline
def _as_bits(number: int) -> int:
    return (1 << max(min(number, 62), 0)) - 1


@inline
def _material(army: Army) -> int:
    return piece_material(army) + popcount(army.men[PAWN])


@inline
def _fill_gauges(judge: Judge) -> None:
    white, black = judge.views[0], judge.views[1]
    ours, theirs = _material(white.us), _material(white.them)
    white.gauges[0] = black.gauges[1] = _as_bits(ours)
    white.gauges[1] = black.gauges[0] = _as_bits(theirs)
    white.gauges[2] = black.gauges[2] = has_opposite_bishops(white)
    white.gauges[3] = black.gauges[3] = _as_bits(DISTANCE[king_of(white.us)][king_of(white.them)])


@inline
def _combine(view: View, how: Derivation) -> int:
    sets = words(view)
    return (sets[how.source] | sets[how.partner]) & sets[how.region]


@inline
def _subtract(view: View, how: Derivation) -> int:
    return _as_bits(popcount(_combine(view, how) & how.mask) - popcount(words(view)[how.minus]) + how.offset)


@inline
def _step(view: View, fork: Fork) -> int:
    return fork.no + int(popcount(words(view)[fork.word] & fork.mask) >= fork.threshold)


@kernel
def walk_stand(judge: Judge, stand: Stand) -> None:
    """Leaves the forks reached in `judge.leaves`."""
    white, black = judge.views[0], judge.views[1]
    if stand.gauged:
        _fill_gauges(judge)
    derivations = items(stand.derivations)
    for index in range(len(derivations)):
        how = derivations[index]
        if how.offset:
            white.derived[index], black.derived[index] = _subtract(white, how), _subtract(black, how)
        else:
            white.derived[index], black.derived[index] = _combine(white, how), _combine(black, how)
    forks, whites, blacks = items(judge.book.forks), judge.leaves[0], judge.leaves[1]
    for tree in range(stand.first, stand.stop):
        fork = forks[judge.book.trees[tree]]
        whites[tree], blacks[tree] = _step(white, fork), _step(black, fork)
    for level in range(1, len(stand.stops)):
        for tree in range(stand.first, stand.stops[level]):
            whites[tree], blacks[tree] = _step(white, forks[whites[tree]]), _step(black, forks[blacks[tree]])


@entry
def walk_trees(judge: Judge) -> None:
    walk_stand(judge, judge.book.on_forces)
    walk_stand(judge, judge.book.on_pawns)
    walk_stand(judge, judge.book.on_anything)
