"""Why a move is advised: the turns that follow it, what they turn on, and when another move would be better."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from simulator.commands.advise.document import PAST_TENSE, format_points, format_portion, format_span
from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, Trace, gap_to_best
from simulator.games.coaching import Move, Turn
from simulator.games.specs import Entrant
from simulator.search.rollouts import PairedComparison

_MOST_TRACES, _MOST_TRACES_OF_OTHERS = 400, 100
_LEAST_SHARE = 0.05  # of the rollouts, in which something must have happened to be told
_FEWEST_FOR_TENTHS = 40  # rollouts


def traces_of(
    evaluator: Evaluator, point: DecisionPoint, move: Move, key: int, games: int, is_best: bool
) -> list[Trace]:
    """Return the first turns of some rollouts of a move, which are a small share of its `games`."""
    samples = min(math.ceil(games / 2), _MOST_TRACES) if is_best else min(math.ceil(games / 8), _MOST_TRACES_OF_OTHERS)
    return evaluator.traces(replace(point, moves=[move]), key, samples)


def likeliest_line(traces: Sequence[Trace]) -> list[Turn]:
    """Return the turns that the rollouts took most often, each among those that had gone alike so far."""
    line, alike = list[Turn](), [each.turns for each in traces]
    while following := Counter(turns[len(line)] for turns in alike if len(turns) > len(line)):
        ((turn, count),) = following.most_common(1)
        if line and count < _LEAST_SHARE * len(traces):
            break
        alike = [turns for turns in alike if turns[len(line) : len(line) + 1] == [turn]]
        line.append(turn)
    return line


def what_it_turns_on(traces: Sequence[Trace], by: str) -> Iterator[str]:
    """Yield sentences on how often the next to play picks up, and on how much that matters."""
    answered = [each for each in traces if len(each.turns) > 1 and each.turns[1].seat != each.turns[0].seat]
    if len(answered) < max(_FEWEST_FOR_TENTHS, len(traces) / 2):
        return
    taken, laid = ([each.rate for each in answered if each.turns[1].picks_up == up] for up in (True, False))
    if len(taken) > _LEAST_SHARE * len(answered):
        ((likeliest, _),) = Counter(each.turns[1] for each in traces if len(each.turns) > 1).most_common(1)
        though = ", though no other single answer is likelier" if likeliest.picks_up and len(laid) > len(taken) else ""
        yield f"Right after this move, the next player picks up {_in_ten(len(taken) / len(answered))}{though}."
    if min(len(taken), len(laid)) >= _FEWEST_FOR_TENTHS:
        if_so, if_not = (sum(rates) / len(rates) for rates in (taken, laid))
        if abs(if_so - if_not) > math.sqrt(1 / len(taken) + 1 / len(laid)):  # two standard errors, at their largest
            yield f"When they did, you {PAST_TENSE[by]} {_in_ten(if_so)}; otherwise {_in_ten(if_not)}."


def _in_ten(share: float) -> str:
    tenths = round(10 * share)
    return {0: "seldom or never", 1: "about once in 10", 10: "nearly every time"}.get(
        tenths, f"about {tenths} times in 10"
    )


def when_it_changes(
    evaluator: Evaluator,
    point: DecisionPoint,
    best: Move,
    plain: Entrant,
    expert: Entrant,
    compare_with: Callable[[Sequence[Entrant]], PairedComparison],
) -> Iterator[str]:
    """Yield a sentence if the best move is another against a different kind of opponent, and one if it needs skill.

    `compare_with` returns the moves' results with other rollout policies, starting with that of the seat advised.
    """
    (me, *others), place, proof = evaluator.lineup.entrants, point.moves.index(best), point.proofs.get(best)
    if len(point.moves) < 2 or evaluator.going_out(point) is not None or (proof and not proof.wins):
        return
    if proof:
        comparison = compare_with([plain, *others])
        if missed := (evaluator.by == "win") - comparison.imagined[place] / comparison.samples:
            yield (
                f"It needs the right follow-up: playing on as {plain.as_typed} would, you missed that result in "
                f"{format_portion(missed)} of the imagined games."
            )
        return
    unlike = expert if all(each.name == plain.name for each in others) else plain
    if better := _clearly_better(point, compare_with([me, *[unlike] * len(others)]), place):
        yield f"It depends on your opponents: against {unlike.as_typed}, {better}."
    if me.name != plain.name and (better := _clearly_better(point, compare_with([plain, *others]), place)):
        yield f"It needs a good follow-up: if you play on as {plain.as_typed} would, {better}."


def _clearly_better(point: DecisionPoint, comparison: PairedComparison, move: int) -> str:
    """Return a clause on the move that did clearly better than this one, or an empty text."""
    best = comparison.ranking(None, point.turns_by_force())[0]
    gap, low, high = gap_to_best(comparison, best, move)
    if not (low and low > 0):
        return ""
    return f"{point.moves[best].text} is {format_points(gap)} points better ({format_span(low, high)})"
