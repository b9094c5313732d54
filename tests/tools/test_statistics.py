import itertools
import math

import numpy as np
import pytest
from precedent.tools.matches.statistics import Sprt, estimate, ratings, share_interval
from precedent.tools.matches.tally import Tally
from precedent.tools.reports.matches import more_games, standing, verdict
from scipy import optimize, stats

COUNTS = [12, 230, 510, 270, 20]
SCORES = np.linspace(0, 1, 5)


def elo(score):
    return -400 * math.log10(1 / score - 1)


def pair_chances(true_elo, draws=0.5):
    win = 1 / (1 + 10 ** (-true_elo / 400)) - draws / 2
    game = [1 - draws - win, draws, win]
    return np.convolve(game, game)


def test_elo_and_its_interval_agree_with_scipy():
    pairs = np.repeat(SCORES, COUNTS)
    normal, found = stats.norm(pairs.mean(), stats.sem(pairs, ddof=0)), estimate(COUNTS)
    assert (found.low, found.elo, found.high) == pytest.approx([elo(normal.ppf(p)) for p in (0.025, 0.5, 0.975)])
    assert found.superiority == pytest.approx(normal.sf(0.5))


@pytest.mark.parametrize("count", range(7, 20))
def test_a_short_match_has_students_interval(count):
    pairs = np.resize([0, 1, 0.75, 0.25], count)
    found = estimate(np.bincount((4 * pairs).astype(int)))
    assert found.high == pytest.approx(elo(stats.t.ppf(0.975, count - 1, pairs.mean(), stats.sem(pairs))), rel=0.01)


def test_the_likelihood_ratio_agrees_with_direct_maximisation():
    def likeliest(hypothesis):
        mean = 1 / (1 + 10 ** (-hypothesis / 400))
        constraint = optimize.LinearConstraint([np.ones(5), SCORES], [1, mean], [1, mean])
        shares = np.array(COUNTS) / sum(COUNTS)
        found = optimize.minimize(
            lambda p: -shares @ np.log(p), shares, bounds=[(1e-6, 1)] * 5, constraints=constraint, tol=1e-14
        )
        return -found.fun * sum(COUNTS)

    assert Sprt(0, 10).ratio(COUNTS) == pytest.approx(likeliest(10) - likeliest(0), abs=1e-3)
    assert Sprt(0, 10).bounds == pytest.approx((-2.944, 2.944), abs=1e-3)


@pytest.mark.parametrize(
    ("counts", "bounds"), [(COUNTS, (0, 2)), (COUNTS, (-1.75, 0.25)), ([9, 3, 1, 2, 6], (-60, 100))]
)
def test_the_normalised_ratio_agrees_with_direct_maximisation(counts, bounds):
    def normalised_elo(chances):
        per_game = math.sqrt(2 * chances @ (SCORES - chances @ SCORES) ** 2)
        return (chances @ SCORES - 0.5) / per_game * 800 / math.log(10)

    def likeliest(hypothesis):
        shares = np.array(counts) / sum(counts)
        constraint = optimize.NonlinearConstraint(lambda p: [p.sum() - 1, (normalised_elo(p) - hypothesis) / 100], 0, 0)
        found = optimize.minimize(
            lambda p: -shares @ np.log(p), shares, bounds=[(1e-6, 1)] * 5, constraints=constraint, tol=1e-14
        )
        return -found.fun * sum(counts)

    expected = likeliest(bounds[1]) - likeliest(bounds[0])
    assert Sprt(*bounds, normalised=True).ratio(counts) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("truth", "pairs"), [(0, 50), (30, 200), (150, 100)])
def test_the_interval_covers_the_truth_95_times_in_100(truth, pairs):
    matches = np.random.default_rng(1).multinomial(pairs, pair_chances(truth), 4000)
    assert np.mean([found.low <= truth <= found.high for found in map(estimate, matches)]) == pytest.approx(
        0.95, abs=0.015
    )


@pytest.mark.parametrize(("truth", "wrong"), [(0, "H1"), (40, "H0")])
def test_the_sprt_keeps_its_error_rates(truth, wrong):
    chance, test, verdicts = np.random.default_rng(2), Sprt(0, 40), []
    for _ in range(500):
        counts = chance.multinomial(1, pair_chances(truth))
        while not test.verdict(counts):
            counts += chance.multinomial(1, pair_chances(truth))
        verdicts.append(test.verdict(counts))
    assert 0.02 < verdicts.count(wrong) / len(verdicts) < 0.07


@pytest.mark.parametrize("counts", [[0, 0, 0, 0, 50], [50, 0, 0, 0, 0], [0, 0, 50, 0, 0], [0, 0, 0, 0, 1]])
def test_uniform_results_stay_finite_and_claim_no_certainty(counts):
    found = estimate(counts)
    assert all(map(math.isfinite, (found.elo, Sprt(0, 5).ratio(counts), *ratings(2, {(0, 1): counts}, {})[0])))
    assert abs(Sprt(0, 5, normalised=True).ratio(counts)) < 2
    assert found.low <= found.elo <= found.high
    assert found.error > 5


def test_two_ratings_are_a_match():
    (rating, margin), anchor = ratings(2, {(0, 1): COUNTS}, {1: 0})
    assert anchor == (0, 0)
    assert (rating, margin) == pytest.approx((estimate(COUNTS).elo, estimate(COUNTS).error), abs=0.05)


def test_several_anchors_all_hold():
    results = {(0, 2): [10, 20, 40, 20, 10], (1, 2): [10, 20, 40, 20, 10]}
    first, second, (rating, margin) = ratings(3, results, {0: 1400, 1: 1600})
    assert (first, second, rating) == ((1400, 0), (1600, 0), pytest.approx(1500))
    assert 20 < margin < 60


@pytest.mark.parametrize("pairs", [1, 2, 3, 4, 6, 10, 15])
@pytest.mark.parametrize("draws", [0, 0.5])
def test_a_short_match_has_a_verdict_just_when_its_interval_excludes_zero_and_is_seldom_wrong(pairs, draws):
    outcomes = [np.bincount(each, minlength=5) for each in itertools.combinations_with_replacement(range(5), pairs)]
    found = list(map(estimate, outcomes))
    decided = [standing(Tally("a", "b", history=[each])) != "unknown" for each in found]
    assert decided == [not each.low <= 0 <= each.high for each in found]
    assert stats.multinomial(pairs, pair_chances(0, draws)).pmf(outcomes) @ decided < 0.06


def test_no_more_games_are_asked_for_once_any_difference_is_known_to_be_small():
    close, open_ = (Tally("a", "b", history=[estimate(counts)]) for counts in ([2, 56, 1375, 67, 0], [2, 6, 30, 7, 0]))
    assert verdict(close).startswith("a and b are within 10 Elo of each other") and more_games(close) is None
    assert verdict(open_).startswith("Too few games") and more_games(open_)


def test_rating_margins_cover_the_truth():
    chance, truth, covered = np.random.default_rng(3), [0, 60, 140], []
    for _ in range(300):
        results = {
            (a, b): chance.multinomial(80, pair_chances(truth[a] - truth[b])) for a, b in ((0, 1), (0, 2), (1, 2))
        }
        covered += [
            abs(rating - true) <= margin
            for (rating, margin), true in zip(ratings(3, results, {0: 0}), truth, strict=True)
        ][1:]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_a_share_has_wilsons_interval():
    low, high = stats.binomtest(27, 30).proportion_ci(method="wilson")
    assert share_interval(27, 30) == pytest.approx((low, 0.9, high))
