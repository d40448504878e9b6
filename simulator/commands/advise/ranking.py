"""From a paired comparison to ranked moves with confidence intervals. docs/reference/advice.md explains them."""

from simulator.commands.advise.document import RankedMove
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator
from simulator.search.rollouts import PairedComparison
from simulator.statistics.intervals import ALPHA, Estimate, difference, wilson


def advantage_interval(comparison: PairedComparison, move: int, baseline: int, alpha: float) -> Estimate:
    """Return how much better the move did than the baseline, with an interval at the significance level `alpha`."""
    mean, variance = comparison.advantage(move, baseline)
    return difference(mean, variance, comparison.samples, 1 + abs(mean), alpha)


def gap_to_best(comparison: PairedComparison, best: int, move: int) -> Estimate:
    """Return how far the move is behind the best.

    The intervals of all pairs hold together (Bonferroni), so it does no harm that the same samples picked the best.
    """
    pairs = comparison.moves * (comparison.moves - 1) // 2
    return Estimate(0.0, 0.0, 0.0) if move == best else advantage_interval(comparison, best, move, ALPHA / pairs)


def rank_moves(evaluator: Evaluator, point: DecisionPoint, comparison: PairedComparison) -> list[RankedMove]:
    """Return the moves with their figures, best first. The intervals of each rate hold for all moves together."""
    going_out = evaluator.going_out(point)
    ranking, ranked = comparison.ranking(going_out), []

    def rate(total: float, is_certain: bool) -> Estimate:
        mean = float(total) / comparison.samples
        return Estimate(mean, mean, mean) if is_certain else wilson(mean, comparison.samples, ALPHA / comparison.moves)

    for move in ranking:
        behind, low, high = gap_to_best(comparison, ranking[0], move)
        assert behind is not None and low is not None and high is not None
        ranked.append(
            RankedMove(
                move=point.moves[move].text,
                **rate(comparison.wins[move], move == going_out).fields("win_rate"),
                **rate(comparison.losses[move], move == going_out).fields("loss_rate"),
                behind=behind,
                low=low,
                high=high,
                verdict="best" if move == ranking[0] else "worse" if low > 0 else "close",
                unfinished=int(comparison.unfinished[move]),
                goes_out=move == going_out,
            )
        )
    return ranked
