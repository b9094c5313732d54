"""Fitting functions, and whole bases of cases, to labelled positions.

Each position is seen as two *views*, one for each colour. For a view v, let x[v, t] be the count of term t (T terms),
and let leaves(v) be the cases that it reaches, one in each tree. In centipawns for White:

    view[v] = sum_t x[v, t] * (root[t] . taper)                          root: (T, 2); taper = (phase, 24 - phase) / 24
            + sum_t x[v, t] * sum_k basis[t, k] * c[v, family(t), k]     basis: (T, 14), centipawns a count
            + sum_{l in leaves(v)} bonus[l]                              bonus: (cases,), centipawns
    c[v]    = sum_{l in leaves(v)} coefficients[l]                       coefficients: (cases, 4 families, 14), no unit
    score   = (view[white] - view[black]) * (1 - drawishness of the leader)

`tuning` fits the root and drawishness, and `learner` the rest. Both minimise Huber's loss on the error of the expected
score, 1 / (1 + exp(-score / 190)), plus an L2 penalty.
"""
