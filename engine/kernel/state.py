"""Everything that one searching thread keeps. Nothing is allocated during a search."""

from typing import Annotated

from ...cbr.board.generation import MoveList
from ...cbr.board.position import Position
from ...cbr.kernel.state import EvalState
from ...cbr.native import I16, U16, Array, Ref, Span, Struct, struct
from .hashtable import HashTable, TranspositionEntry
from .margins import Margins
from .scores import MAX_PLY
from .signal import Signal
from .threats import Threats

ROOT = 4  # the root's frame; those before it let any node look four plies back
PAST_KEYS = 256
MAX_TRIED = 32
CORRECTION_BITS = 13
CORRECTION_KEYS = 7
MAN_SQUARES = 15 * 64


@struct
class Frame(Struct):
    """One ply of the line being searched."""

    position: Position
    ply: int
    tt: TranspositionEntry
    evaluation: int  # static and corrected, or NO_SCORE in check
    correction: int  # the size of what correction history added
    correction_slots: Annotated[Array[U16], CORRECTION_KEYS + 1]
    improving: int
    reversible: int  # plies since a null move, across which no repetition reaches
    threats: Threats
    move: int  # being searched from here; NO_MOVE for a pass
    man_square: int  # that move's piece and target
    was_quiet: int
    move_count: int  # the legal moves met so far, that one among them
    reduction: int  # of that move, in plies, until the child has read it
    excluded: int  # the move left out by a singular search
    killer: int
    cutoffs: int
    extensions: int  # double and hinted extensions on the way here
    targets: int  # the squares that the plan is about, once quiet moves have been made
    stage: int
    hash_move: int
    next_index: int
    losing_count: int
    skip_quiets: int
    escapes: int  # 1 once an attacked piece's retreat has been spared from pruning
    tried_count: int
    tried: Annotated[Array[U16], MAX_TRIED]
    line_length: int
    line: Annotated[Array[U16], MAX_PLY + 1]
    moves: MoveList


@struct
class Leaf(Struct):
    """A position that the search evaluated."""

    position: Position
    evaluation: int


@struct
class History(Struct):
    """What this game's searches have taught."""

    quiet: Annotated[Array[Array[I16]], 8, 4096]  # by side and whether the two squares are attacked, then by move
    capture: Annotated[Array[Array[I16]], MAN_SQUARES, 16]  # then by victim, and whether it is defended
    continuation: Annotated[Array[Array[I16]], MAN_SQUARES, MAN_SQUARES]
    correction: Annotated[Array[Array[Array[I16]]], 2, CORRECTION_KEYS, 1 << CORRECTION_BITS]


@struct
class Worker(Struct):
    eval_state: Ref[EvalState]
    table: Ref[HashTable]
    signal: Ref[Signal]
    nodes: int
    node_limit: int
    stopped: int
    root_depth: int
    deepest: int
    contempt: int
    no_null_before: int  # the ply before which no side may pass, while a null move is being verified
    root_best: int
    root_score: int
    tablebase_pieces: int  # the most that a position in the tables has, or 0 for no probing
    tablebase_probe: int  # the address of a callback
    probes: int
    tablebase_hits: int
    leaves: Span[Leaf]  # has room only while positions are being gathered to learn from
    leaf_count: int
    margins: Margins
    root_moves: MoveList
    effort: Annotated[Array[int], 4096]  # nodes spent on each root move
    keys: Annotated[Array[int], PAST_KEYS + MAX_PLY + 1]  # the game's, then from `PAST_KEYS` the line's
    frames: Annotated[Array[Frame], ROOT + MAX_PLY + 3]
    history: History
