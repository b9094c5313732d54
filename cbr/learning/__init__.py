"""Fitting functions, and whole bases of cases, to labelled positions.

Each position is seen as two *views*, one for each colour. A view reaches a path of cases in each tree of patterns.
With every weight tapered between its middlegame and its endgame value, and in centipawns for White:

    part[v, p] = sum of count[v, t] * root[t], over the terms t of the part p
    view[v]    = sum_p part[v, p] * (the product of the cases' ratios for p) + the cases' squares for v's pieces
    score      = scale * (bonus + (view[white] - view[black]) * (1 - drawishness of the leader))

`scale` is the product of the cases' scales, and `bonus` is White's cases' less Black's. `tuning` fits the root alone,
and `learner` fits it with the cases. Both minimise Huber's loss on the error of the expected score,
1 / (1 + exp(-score / 190)).
"""
