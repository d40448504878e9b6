"""The chance of losing in the course of one game, and how much of its change was the player's doing.

Each measured choice has two chances: with the move made, and with the rollout policy's. The change from one choice
to the next is luck, whose mean is 0 if the rollouts are true to the game. It would not be if a mistake were measured
against its better move, since the rollouts of the choice before do not find that move. A result by force is
the exception: it replaces the rollouts' rate, as it does in advice, and corrects the policy's move.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simulator.commands.advise.evaluator import DecisionPoint, Evaluator
from simulator.commands.advise.evaluator_setup import who_plays
from simulator.commands.advise.proofs import with_proofs
from simulator.commands.advise.threads import map_in_order
from simulator.commands.review.document import CostlyDecision
from simulator.commands.review.recorder import Recording
from simulator.commands.review.regret import RecordedChoice
from simulator.execution.threads import interruptibly
from simulator.games.coaching import Coach, Move
from simulator.kernel.chance import bits_at, key_of
from simulator.reporting.timelines import Chance, Choice, MarkedMistake, Rollouts, Step, Timeline
from simulator.statistics.intervals import ALPHA, normal_quantile, wilson

_FEWEST_SAMPLES, _MOST_SAMPLES = 200, 5_000
_FEWEST_MEASURED = 10  # choices, however long their rollouts are
_MOVES_PER_CHOICE = 1.5  # the two moves are often the same
_SHARE_OF_BUDGET = 2  # of one piece of advice, in rollouts and in exact search, for all choices together
_PILOT, _POLICY_MOVE, _MEASUREMENT, _SELECTION = range(4)
_CHANCES = 2**40  # keeps these determinizations apart from those of the review and of hints


@dataclass(frozen=True)
class _Measured:
    """A choice with the variances of its two chances, and of their difference."""

    choice: Choice
    before: float
    after: float
    change: float


def with_chances(
    recording: Recording, evaluator: Evaluator, worst: Sequence[CostlyDecision], seed: int, workers: int
) -> Timeline:
    """Return a recording's timeline with its chances of losing, and with those of a review's `worst` that it has.

    If the budget is too small for all choices, it goes to evenly spaced ones.
    """
    timeline, choices = recording.timeline, [choice for choice, _ in recording.choices]
    if not choices:
        return without_bare_positions(timeline)
    key = _key_of(seed, timeline.number)
    mistakes = _by_place([each for each in worst if each.game == timeline.number], choices, evaluator.coach)
    affordable = _SHARE_OF_BUDGET * affordable_rollouts(evaluator, choices, seed) / _MOVES_PER_CHOICE
    count = min(len(choices), max(_FEWEST_MEASURED, int(affordable / _FEWEST_SAMPLES)))
    places = sorted({*np.linspace(0, len(choices) - 1, count).round().astype(int).tolist(), *mistakes})
    samples = min(max(int(float(f"{affordable / len(places):.2g}")), _FEWEST_SAMPLES), _MOST_SAMPLES)

    def measure(place: int) -> _Measured:
        share = 1.0 if place in mistakes else min(1.0, _SHARE_OF_BUDGET / len(places))  # a mistake had it all
        point = with_proofs(evaluator, choices[place].point, share)
        return _measure(evaluator, point, mistakes.get(place), bits_at(key, -1 - place), samples)

    measured = list(map_in_order(measure, places, workers))
    steps = [recording.choices[place][1] for place in places]
    for step, each in zip(steps, measured, strict=True):
        step.choice = each.choice
    timeline.rollouts = Rollouts(**who_plays(evaluator), samples=samples)
    if recording.settling_step and recording.results:
        recording.settling_step.result = result = recording.results[timeline.rollouts.by]
        steps.append(recording.settling_step)
        if len(places) == len(choices):
            timeline.rollouts.choices, timeline.rollouts.luck = _totals(measured, result)
    _add_luck(steps, measured, np.diff([*places, len(choices)]).tolist())
    return without_bare_positions(timeline)


def affordable_rollouts(evaluator: Evaluator, choices: Sequence[RecordedChoice], seed: int) -> float:
    """Return about how many rollouts from the choices of one game take the work of one piece of advice."""
    middle = choices[len(choices) // 2]
    key = bits_at(_key_of(seed, middle.game), _PILOT)
    return evaluator.budget / interruptibly(lambda: evaluator.rollout_work(middle.point, key, evaluator.budget))


def _key_of(seed: int, game: int) -> int:
    return bits_at(bits_at(key_of(seed), _CHANCES), game)


def without_bare_positions(timeline: Timeline) -> Timeline:
    """Return the timeline without the steps that tell nothing new, such as the positions of unmeasured choices."""
    first, *others = timeline.steps
    kept = [first]
    for step in others:
        is_marked = step.choice is not None or step.result is not None
        if not (is_marked or kept[-1].choice) and (step.when, step.zones) == (kept[-1].when, kept[-1].zones):
            kept[-1].lines += step.lines
        elif is_marked or step.lines:
            kept.append(step)
    return replace(timeline, steps=kept)


def _by_place(
    worst: Sequence[CostlyDecision], choices: Sequence[RecordedChoice], coach: Coach
) -> dict[int, MarkedMistake]:
    """Return the decisions by their index among the choices. A round may have several with the same move."""
    found = {}
    for decision in worst:
        alike = [
            (decision.position.startswith(coach.position(point.state)), -place)
            for place, point in enumerate(choice.point for choice in choices)
            if (coach.turn(point.state), point.moves[0].text) == (decision.turn, decision.made) and place not in found
        ]
        if alike:
            cost = Chance(decision.cost, decision.low, decision.high)
            found[-max(alike)[1]] = MarkedMistake(better=decision.best, kind=decision.kind, cost=cost)
    return found


def _measure(
    evaluator: Evaluator, point: DecisionPoint, mistake: MarkedMistake | None, key: int, samples: int
) -> _Measured:
    made, of_policy = point.moves[0], evaluator.policy_move(point, bits_at(key, _POLICY_MOVE))
    usual = _corrected_by_proof(evaluator, point, of_policy, bits_at(key, _SELECTION), samples)
    pair = replace(point, moves=list(dict.fromkeys([made, usual])))
    comparison = evaluator.compare(pair, bits_at(key, _MEASUREMENT), samples)
    losses = comparison.losses if evaluator.by == "loss" else samples - comparison.wins
    after, before = (min(1.0, max(0.0, float(losses[move]) / samples)) for move in (0, -1))
    choice = Choice(
        made=made.text,
        usual=usual.text,
        before=Chance(before, before, before) if usual in point.proofs else _chance(before, samples),
        after=Chance(after, after, after) if made in point.proofs else _chance(after, samples),
        mistake=mistake,
        is_corrected=usual != of_policy,
    )
    change = comparison.advantage(1, 0)[1] if usual != made else 0.0
    return _Measured(choice, _variance(choice.before, samples), _variance(choice.after, samples), change)


def _corrected_by_proof(evaluator: Evaluator, point: DecisionPoint, move: Move, key: int, samples: int) -> Move:
    """Return the move, unless it misses a win by force, or loses by force where another need not.

    Then return the move made if that does neither, and otherwise the best one.
    """
    by_force = point.turns_by_force()
    sound = [
        each for each, turns in zip(point.moves, by_force, strict=True) if np.sign(turns) == np.sign(max(by_force))
    ]
    if move in sound or point.moves[0] in sound:
        return move if move in sound else point.moves[0]
    among = replace(point, moves=sound)
    return sound[evaluator.compare(among, key, max(1, samples // len(sound))).ranking(None, among.turns_by_force())[0]]


def _add_luck(steps: Sequence[Step], measured: Sequence[_Measured], distances: Sequence[int]) -> None:
    """Give each of these steps but the first its luck. The intervals hold together, since a page picks the largest.

    The steps are those of the `measured` choices, and perhaps that of the result. `distances` count the choices from
    each to the next.
    """
    ends = [(each.choice.before.value, each.before) for each in measured[1:]] + [(steps[-1].result or 0.0, 0.0)]
    for step, start, (end, variance), distance in zip(steps[1:], measured, ends, distances, strict=False):
        step.luck = _change(end - start.choice.after.value, start.after + variance, ALPHA / (len(steps) - 1))
        step.unmeasured = distance - 1


def _totals(measured: Sequence[_Measured], result: float) -> tuple[Chance, Chance]:
    """Return what the choices added to the chance of losing, and what luck added."""
    first = measured[0]
    by_choice = sum(each.choice.after.value - each.choice.before.value for each in measured)
    later = sum(each.change for each in measured[1:])
    by_luck = result - first.choice.before.value - by_choice
    return _change(by_choice, first.change + later, ALPHA), _change(by_luck, first.after + later, ALPHA)


def _chance(rate: float, samples: int) -> Chance:
    _, low, high = wilson(rate, samples, ALPHA)
    assert low is not None and high is not None
    return Chance(rate, low, high)


def _variance(chance: Chance, samples: int) -> float:
    """Return the variance of a chance. With Agresti and Caffo's two further samples, only a proof makes it 0."""
    adjusted = (chance.value * samples + 1) / (samples + 2)
    return 0.0 if chance.is_proved else adjusted * (1 - adjusted) / (samples + 2)


def _change(value: float, variance: float, alpha: float) -> Chance:
    half = normal_quantile(alpha) * variance**0.5
    return Chance(value, value - half, value + half)
