"""What each choice of a player gave away. A better move is always chosen on some guesses, and measured on others."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from simulator.commands.advise.evaluator import SECOND, DecisionPoint, Evaluator
from simulator.commands.advise.session import Session
from simulator.commands.advise.threads import map_in_order
from simulator.games.coaching import Move
from simulator.kernel.chance import bits_at
from simulator.kernel.states import snapshot
from simulator.search.comparison import PairedComparison
from simulator.statistics.intervals import ALPHA, Estimate, normal_quantile, student_quantile

MOST_CHOICES = 500  # judged in one game; a longer one is going round in a loop
_LEAST_GUESSES, _MOST_GUESSES = 8, 20_000
_SUSPECTS_A_PLACE = 3
_PILOT, _OWN_MOVE, _CHOOSING, _MEASURING, _CHOOSING_AGAIN, _MEASURING_AGAIN = range(1, 7)  # each has its own guesses


@dataclass(frozen=True)
class Choice:
    """The move that was made is the first of the question's."""

    game: int
    number: int
    point: DecisionPoint


def choices_in(session: Session, game: int, order: Sequence[int], move: Callable[[], Move | None]) -> Iterator[Choice]:
    """Play a game that has been dealt, and give the first entrant's real choices. `move` makes theirs, or gives up."""
    coach, me, numbers = session.coach, order.index(0), itertools.count(1)
    while not session.is_over:
        if session.match.seat != me:
            session.let_play()
            continue
        before = snapshot(session.state)
        if not (made := move()):
            return
        if others := [each for each in coach.moves(before) if each != made]:
            yield Choice(game, next(numbers), DecisionPoint(before, [made, *others], order))


@dataclass(frozen=True)
class Verdict:
    """`suspicion` is a cautious guess at the cost, by which the worst are picked for a second look."""

    choice: Choice
    suspicion: float
    cost: float = 0.0
    variance: float = 0.0
    kind: str | None = None


@dataclass(frozen=True)
class Blunder:
    choice: Choice
    better: Move
    cost: Estimate


@dataclass
class Costs:
    """Sums over games, of each game's cost and of the count that it is shared over."""

    times: int = 0
    total: float = 0.0
    squares: float = 0.0
    by_count: float = 0.0
    noise: float = 0.0  # the variance of the total that comes of the guesses alone

    def add_game(self, verdicts: Sequence[Verdict], count: int) -> None:
        cost = sum(each.cost for each in verdicts)
        self.times += len(verdicts)
        self.total += cost
        self.squares += cost**2
        self.by_count += cost * count
        self.noise += sum(each.variance for each in verdicts)

    def mean(self, games: int, counts: int, squared_counts: int, error: float) -> Estimate:
        """Games are the independent units. A single one is taken as given. No true cost is below 0."""
        mean = self.total / max(1, counts)
        if games > 1:
            spread = (self.squares - 2 * mean * self.by_count + mean**2 * squared_counts) * games / (games - 1)
            half = student_quantile(error, games - 1) * math.sqrt(max(spread, self.noise))
        else:
            half = normal_quantile(error) * math.sqrt(self.noise)
        half /= max(1, counts)
        return Estimate(max(0.0, mean), max(0.0, mean - half), max(0.0, mean) + half)


@dataclass
class Findings:
    games: int = 0
    squared_decisions: int = 0
    overall: Costs = field(default_factory=Costs)
    kinds: dict[str, Costs] = field(default_factory=lambda: defaultdict(Costs))
    worst: list[Blunder] = field(default_factory=list)

    def add_game(self, verdicts: Sequence[Verdict]) -> None:
        self.games += 1
        self.squared_decisions += len(verdicts) ** 2
        self.overall.add_game(verdicts, len(verdicts))
        for kind in dict.fromkeys(each.kind for each in verdicts if each.kind):
            self.kinds[kind].add_game([each for each in verdicts if each.kind == kind], 1)

    @property
    def mean_cost(self) -> Estimate:
        """Of a decision."""
        return self.overall.mean(self.games, self.overall.times, self.squared_decisions, ALPHA)

    def cost_of(self, kind: str) -> Estimate:
        """In a game. The intervals of all kinds hold together."""
        return self.kinds[kind].mean(self.games, self.games, self.games, ALPHA / len(self.kinds))


class Reviewer:
    """Without a number of guesses for each move, the work grows with the root of the number of games."""

    def __init__(self, evaluator: Evaluator, key: int, games: int, guesses: int | None, workers: int) -> None:
        self._judge, self._key, self._games, self._guesses, self._workers = evaluator, key, games, guesses, workers
        whole = 2 * SECOND * math.sqrt(games)
        self._first_work = whole / games / evaluator.coach.choices_per_game
        self._second_work = max(whole / 2, 2 * SECOND)

    def review(self, choices_of: Callable[[int], Iterable[Choice]], most: int, show: Callable[[int], None]) -> Findings:
        """`choices_of` plays the game of a number. At most `most` of the worst decisions are found."""

        def judge_game(number: int) -> list[Verdict]:
            choices = itertools.islice(choices_of(number), MOST_CHOICES)
            if self._games == 1:
                return list(map_in_order(self._first_look, choices, self._workers))
            return [self._first_look(each) for each in choices]

        findings, suspects, places = Findings(), list[Verdict](), _SUSPECTS_A_PLACE * most
        from_one_game = max(2, math.ceil(places / self._games))  # a loop repeats one mistake many times
        for verdicts in map_in_order(judge_game, range(1, self._games + 1), self._workers):
            findings.add_game(verdicts)
            suspects = _most_suspect(suspects + _most_suspect(verdicts, from_one_game), places)
            show(findings.games)
        findings.worst = self._worst([each.choice for each in suspects], most)
        return findings

    def _first_look(self, choice: Choice) -> Verdict:
        point, evaluator = choice.point, self._judge
        if (better := evaluator.going_out(point)) == 0:
            return Verdict(choice, -math.inf)
        guesses = self._guesses or self._affordable(choice, self._first_work, len(point.moves) + 2)
        if better is None:
            presumed = evaluator.own_move(point, self._key_of(choice, _OWN_MOVE))
            tried = evaluator.play(point, self._key_of(choice, _CHOOSING), guesses)
            better = tried.choice(point.moves.index(presumed))
            if not better:
                return Verdict(choice, max(_cautious_lead(tried, move) for move in range(1, tried.moves)))
        measured = self._measure(choice, better, _MEASURING, 2 * guesses)
        kind = evaluator.coach.kind_of_mistake(point.state, point.moves[0], point.moves[better])
        return Verdict(choice, _cautious_lead(measured, 1), *measured.lead(1, 0), kind)

    def _worst(self, suspects: Sequence[Choice], most: int) -> list[Blunder]:
        """Those whose cost is still there on fresh guesses, with intervals that hold together."""

        def choose_again(choice: Choice) -> tuple[float, int, Choice]:
            work, moves = self._second_work / 2 / len(suspects), len(choice.point.moves)
            guesses = 4 * self._guesses if self._guesses else self._affordable(choice, work, moves)
            tried = self._judge.play(choice.point, self._key_of(choice, _CHOOSING_AGAIN), guesses)
            best = tried.ranking(self._judge.going_out(choice.point))[0]
            return tried.lead(best, 0)[0], best, choice

        def measure_again(finalist: tuple[float, int, Choice]) -> Blunder:
            _, better, choice = finalist
            work = self._second_work / 2 / len(finalists)
            guesses = 32 * self._guesses if self._guesses else self._affordable(choice, work, 2)
            cost = self._measure(choice, better, _MEASURING_AGAIN, guesses).gap(1, 0, ALPHA / len(finalists))
            return Blunder(choice, choice.point.moves[better], cost)

        chosen = [each for each in map_in_order(choose_again, suspects, self._workers) if each[0] > 0]
        finalists = heapq.nlargest(most, chosen, key=lambda each: each[0])
        proven = [each for each in map_in_order(measure_again, finalists, self._workers) if (each.cost.low or 0) > 0]
        return sorted(proven, key=lambda each: -(each.cost.value or 0))

    def _measure(self, choice: Choice, better: int, stage: int, guesses: int) -> PairedComparison:
        point = choice.point
        pair = DecisionPoint(point.state, [point.moves[0], point.moves[better]], point.order)
        return self._judge.play(pair, self._key_of(choice, stage), guesses)

    def _affordable(self, choice: Choice, work: float, moves: int) -> int:
        each = self._judge.work(choice.point, self._key_of(choice, _PILOT), work)
        return min(max(int(work / each / moves), _LEAST_GUESSES), _MOST_GUESSES)

    def _key_of(self, choice: Choice, stage: int) -> int:
        return bits_at(bits_at(bits_at(self._key, -choice.game), choice.number), stage)


def _most_suspect(verdicts: Sequence[Verdict], most: int) -> list[Verdict]:
    return heapq.nlargest(most, verdicts, key=lambda each: each.suspicion)


def _cautious_lead(outcomes: PairedComparison, move: int) -> float:
    lead, variance = outcomes.lead(move, 0)
    return lead - 1.5 * math.sqrt(variance)
