"""The numbers that steer the search. Their values are data, in `margins.toml`.

Scores are in centipawns, reductions in `PLY`s, and shares in 256ths.
"""

from typing import Annotated

from ...cbr.native import I16, I32, Array, Struct, struct

PLY = 1024


@struct
class Margins(Struct):
    rfp_per_ply: I32  # reverse futility pruning
    rfp_improving: I32
    rfp_least: I32
    rfp_per_correction: I32  # a share of the correction, since a large one says that the evaluation is unsure
    rfp_was_pv: I32
    rfp_depth: I32
    razor_base: I32
    razor_per_ply: I32
    null_base: I32  # the lead over beta that a null move needs
    null_per_ply: I32  # less this for each ply
    null_reduction: I32
    null_reduction_per_ply: I32
    null_lead: I32  # each such lead over beta reduces by a ply more
    probcut: I32
    probcut_improving: I32
    stored_probcut: I32  # the lead over beta at which a shallower stored score is trusted
    late_base: I32  # moves tried before the rest are late, in 1024ths
    late_per_square: I32  # of the depth
    futility_base: I32
    futility_per_ply: I32
    history_per_ply: I32  # a move whose history is worse is pruned
    history_in_pruning: I32  # `PLY`s for each 1024 of history
    quiet_loss: I32  # what a quiet move may give up, for each square of the depth
    noisy_loss: I32  # what a capture or a check may give up, for each ply
    noisy_futility_base: I32
    noisy_futility_per_ply: I32
    delta: I32
    stand_pat_toward_beta: I32  # the share of its lead that a cutoff in quiescence gives up
    cutoff_toward_beta: I32  # the same in the main search, divided by the depth plus one
    lmr_base: I32  # late move reductions
    lmr_slope: I32  # times the logarithms of the depth and of the moves tried
    lmr_quiet_history: I32  # for each 1024 of history
    lmr_noisy_history: I32
    lmr_noisy: I32
    lmr_killer: I32
    lmr_cut: I32
    lmr_not_improving: I32
    lmr_cutoffs: I32
    lmr_pv: I32
    lmr_was_pv: I32
    lmr_check: I32
    lmr_noisy_hash_move: I32
    lmr_per_correction: I32  # for each centipawn
    lmr_hash_fails_low: I32
    deeper: I32  # a reduced move that beats the best by this is searched again a ply deeper
    shallower: I32  # and by less than this, a ply shallower
    hindsight_worse: I32  # what a much reduced move must gain in evaluation to get a ply back, negated
    hindsight_better: I32  # what a reduced move must lose to give up another
    after_raising_alpha: I32  # up to this depth, the moves after one that raised alpha are searched a ply less
    iir_depth: I32  # internal iterative reduction
    singular_per_ply: I32  # in sixteenths
    double_extension: I32
    triple_extension: I32
    check_depth: I32
    shallow_singular: I32
    bonus_first: I32  # for history, at depth 1
    bonus_per_ply: I32
    penalty_first: I32
    penalty_per_ply: I32
    bonus_most: I32
    bonus_for_fail_low: I32  # a share of the bonus, for the move that led to a node that failed low
    bonus_for_surprise: I32  # more of it, if that move was late or the evaluation far out
    bonus_after_reduction: I32  # a share, for a reduced move that had to be searched again
    bonus_per_centipawn: I32  # by which a quiet move raised the evaluation
    order_relief: I32
    order_check: I32
    order_victim: I32
    correction_rate: I32
    by_pawns: I32  # the most centipawns that each table of correction history can add
    by_our_pieces: I32
    by_their_pieces: I32
    by_minors: I32
    by_majors: I32
    by_material: I32
    by_moves: I32
    fifty_fade: I32  # 65,536ths of the evaluation lost for each ply of the fifty-move count
    window: I32  # of aspiration
    reductions: Annotated[Array[Array[I16]], 64, 64]  # by depth and moves tried; follows from the others
