"""Finding a player's mistakes.

A better move is selected in some determinizations and measured in others, so that selection does not bias its gain.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, advantage_interval
from simulator.commands.advise.proofs import with_proofs
from simulator.commands.advise.session import Session
from simulator.commands.advise.threads import map_in_order
from simulator.commands.review.regret import ConfirmedMistake, RecordedChoice, Regret, RegretSummary
from simulator.games.coaching import Move, TableCoach
from simulator.kernel.chance import bits_at
from simulator.kernel.states import snapshot
from simulator.search.rollouts import PairedComparison
from simulator.statistics.intervals import ALPHA, normal_quantile

MOST_CHOICES = 500  # that are reviewed in one game; a longer one is going round in a loop
_FEWEST_SAMPLES, _MOST_SAMPLES = 8, 20_000
_START_SAMPLES = 32  # their error is small beside that of a single result
_CANDIDATES_PER_MISTAKE = 3
_SHARE_FOR_PROOFS = 0.01  # of the exact search that `advise` makes, for each choice in the first pass
_BY_FORCE_COST = 0.5  # how a choice ranks among the candidates if a proof shows that it gave something away
# The stages of a choice's review, each of which has its own determinizations.
_PILOT, _POLICY_MOVE, _SELECTION, _MEASUREMENT, _SECOND_SELECTION, _SECOND_MEASUREMENT, _START = range(1, 8)


def record_choices(
    session: Session, game: int, order: Sequence[int], move: Callable[[], Move | None]
) -> Iterator[RecordedChoice]:
    """Play a session that has been dealt, and yield each choice in which the first entrant had several moves.

    `game` is its number in the review, and `order` gives the index of each seat's entrant. `move` makes the first
    entrant's move in the session and returns it, or returns None to stop.
    """
    coach, me, numbers = session.coach, order.index(0), itertools.count(1)
    while not session.is_over:
        if session.match.seat != me:
            session.let_play()
            continue
        before = snapshot(session.state)
        if not (made := move()):
            return
        if others := [each for each in coach.moves(before) if each != made]:
            yield RecordedChoice(game, next(numbers), DecisionPoint(before, [made, *others], order))


class Reviewer:
    """A review in two passes: it estimates the regret of every choice, and then confirms the worst on more rollouts.

    The random `key` fixes all determinizations, of which each choice gets `samples`. If that is None, the work grows
    with the square root of `games`.
    """

    def __init__(self, evaluator: Evaluator, key: int, games: int, samples: int | None, workers: int) -> None:
        self._evaluator, self._key, self._games, self._samples, self._workers = evaluator, key, games, samples, workers
        budget = evaluator.budget * math.sqrt(games)
        self._work_per_choice = budget / games / evaluator.coach.choices_per_game
        self._work_per_second_stage = max(budget / 2, evaluator.budget) / 2
        # In an open endgame, fixed players repeat one game, which some move wins by accident. To count that would
        # charge most to whoever is most often in contention. Costs against one expert's moves add up to the gap to it.
        coach, is_expert = evaluator.coach, evaluator.lineup.entrants[0].name == evaluator.lineup.game.expert
        self._keeps_policy_move = is_expert and isinstance(coach, TableCoach) and coach.endgame is not None

    def review(
        self,
        choices_of: Callable[[int], Iterable[RecordedChoice]],
        most: int,
        show: Callable[[int], None],
        has_real_opponents: bool = False,
    ) -> RegretSummary:
        """Return the regret of the choices that `choices_of` gives for each game's number.

        At most `most` of the worst mistakes are listed. `show` is called with the number of games done. If the rollouts
        have the real games' opponents, the results of those games make the means more exact.
        """

        def review_game(number: int) -> tuple[list[Regret], float | None]:
            choices = list(itertools.islice(choices_of(number), MOST_CHOICES))
            if self._games == 1:
                return list(map_in_order(self._estimate, choices, self._workers)), None
            shortfall = self._shortfall(choices) if has_real_opponents and self._keeps_policy_move else None
            return [self._estimate(each) for each in choices], shortfall

        summary = RegretSummary(is_against_policy=self._keeps_policy_move)
        candidates, most_candidates = list[Regret](), _CANDIDATES_PER_MISTAKE * most
        from_one_game = max(2, math.ceil(most_candidates / self._games))  # a loop repeats one mistake many times
        for regrets, shortfall in map_in_order(review_game, range(1, self._games + 1), self._workers):
            summary.add_game(regrets, shortfall)
            candidates = _largest(candidates + _largest(regrets, from_one_game), most_candidates)
            show(len(summary.games))
        summary.worst = self._confirm([each.choice for each in candidates if each.lower_bound > -math.inf], most)
        return summary

    def _shortfall(self, choices: Sequence[RecordedChoice]) -> float:
        """Return the rollout policy's mean reward from a game's first choice, less the player's real one."""
        if not choices:
            return 0.0
        first, evaluator = choices[0], self._evaluator
        assert first.rewards
        point = replace(first.point, moves=[evaluator.policy_move(first.point, self._key_of(first, _POLICY_MOVE))])
        (total,) = evaluator.compare(point, self._key_of(first, _START), _START_SAMPLES).rewards
        return float(total) / _START_SAMPLES - first.rewards[evaluator.by]

    def _estimate(self, choice: RecordedChoice) -> Regret:
        point, evaluator = choice.point, self._evaluator
        if (better := evaluator.going_out(point)) == 0:
            return Regret(choice, -math.inf)
        by_force = with_proofs(evaluator, point, _SHARE_FOR_PROOFS).turns_by_force()
        least = _BY_FORCE_COST if np.sign(by_force[0]) < np.sign(max(by_force)) else -math.inf
        selects = better is None and not self._keeps_policy_move
        if better is None:
            better = point.moves.index(evaluator.policy_move(point, self._key_of(choice, _POLICY_MOVE)))
        if not (better or selects):
            return Regret(choice, least)
        if selects:
            samples = self._samples or self._affordable(choice, self._work_per_choice, len(point.moves) + 2)
            comparison = evaluator.compare(point, self._key_of(choice, _SELECTION), samples)
            better = comparison.best_over(better, normal_quantile(ALPHA / max(1, comparison.moves - 1)))
            if not better:
                bounds = (_lower_bound(comparison, move) for move in range(1, comparison.moves))
                return Regret(choice, max(least, *bounds))
            samples *= 2
        else:
            samples = 2 * self._samples if self._samples else self._affordable(choice, self._work_per_choice, 2)
        measured = self._measure(choice, better, _MEASUREMENT, samples)
        kind = evaluator.coach.kind_of_mistake(point.state, point.moves[0], point.moves[better])
        return Regret(choice, max(least, _lower_bound(measured, 1)), *measured.advantage(1, 0), kind)

    def _confirm(self, candidates: Sequence[RecordedChoice], most: int) -> list[ConfirmedMistake]:
        """Return the choices whose cost is significant in fresh determinizations, costliest first."""

        def select(choice: RecordedChoice) -> tuple[float, int, RecordedChoice]:
            choice = replace(choice, point=with_proofs(self._evaluator, choice.point))  # as `advise` would
            work, moves = self._work_per_second_stage / len(candidates), len(choice.point.moves)
            samples = 4 * self._samples if self._samples else self._affordable(choice, work, moves)
            comparison = self._evaluator.compare(choice.point, self._key_of(choice, _SECOND_SELECTION), samples)
            best = comparison.ranking(self._evaluator.going_out(choice.point), choice.point.turns_by_force())[0]
            return comparison.advantage(best, 0)[0], best, choice

        def measure(finalist: tuple[float, int, RecordedChoice]) -> ConfirmedMistake:
            _, better, choice = finalist
            work = self._work_per_second_stage / len(finalists)
            samples = 32 * self._samples if self._samples else self._affordable(choice, work, 2)
            measured = self._measure(choice, better, _SECOND_MEASUREMENT, samples)
            cost = advantage_interval(measured, 1, 0, ALPHA / len(finalists))
            return ConfirmedMistake(choice, choice.point.moves[better], cost)

        selected = [each for each in map_in_order(select, candidates, self._workers) if each[0] > 0]
        finalists = heapq.nlargest(most, selected, key=lambda each: each[0])
        confirmed = [each for each in map_in_order(measure, finalists, self._workers) if (each.cost.low or 0) > 0]
        return sorted(confirmed, key=lambda each: -(each.cost.value or 0))

    def _measure(self, choice: RecordedChoice, better: int, stage: int, samples: int) -> PairedComparison:
        """Compare the move made, as move 0, with the better one, as move 1."""
        pair = replace(choice.point, moves=[choice.point.moves[0], choice.point.moves[better]])
        return self._evaluator.compare(pair, self._key_of(choice, stage), samples)

    def _affordable(self, choice: RecordedChoice, work: float, moves: int) -> int:
        """Return how many samples of so many moves this much work allows."""
        each = self._evaluator.rollout_work(choice.point, self._key_of(choice, _PILOT), work)
        return min(max(int(work / each / moves), _FEWEST_SAMPLES), _MOST_SAMPLES)

    def _key_of(self, choice: RecordedChoice, stage: int) -> int:
        return bits_at(bits_at(bits_at(self._key, -choice.game), choice.number), stage)


def _largest(regrets: Sequence[Regret], most: int) -> list[Regret]:
    return heapq.nlargest(most, regrets, key=lambda each: each.lower_bound)


def _lower_bound(comparison: PairedComparison, move: int) -> float:
    """Return the move's advantage over the move made, less one and a half standard errors."""
    mean, variance = comparison.advantage(move, 0)
    return mean - 1.5 * math.sqrt(variance)
