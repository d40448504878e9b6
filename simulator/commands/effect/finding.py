"""The finding of `effect`: its largest changes in plain sentences, and what limits them."""

import math
from collections.abc import Iterator

from simulator.commands.effect.figures import Changes, EffectFigures, MeasuredCell, spaced
from simulator.inputs.options import Value
from simulator.inputs.text import counted, format_value
from simulator.reporting.cells import NOTABLY_UNFINISHED
from simulator.reporting.notices import network_change
from simulator.reporting.words import cell_name, joined
from simulator.statistics.intervals import CENSORING_LIMIT
from simulator.statistics.measure_names import PERCENTILES, RATES

_QUALITIES = {"length": "length", "seat_advantage": "fairness", "skill": "the reward for skill"}
_MOST_CELLS, _MOST_EVENTS = 3, 3
_RARE = 5  # times in a game


def write_finding(effect: EffectFigures) -> str:
    """Return the finding, in which cells, and the changes within a sentence, come in the order of their size."""
    changes = [each for each in effect.changes() if not _moves_only_idle_axes(effect, each[0])]
    changes.sort(key=lambda each: -max(_size(effect, each[0], each[1], name) for name in (*_QUALITIES, "unfinished")))
    sentences = [sentence for each in changes[:_MOST_CELLS] for sentence in _cell_sentences(effect, *each)]
    if any(len(_moved(effect, cell)) < len(cell.at) for cell, _ in changes[:_MOST_CELLS]):
        sentences.append(f"An axis that is not named is as in the first cell: {cell_name(effect.first.at)}.")
    if len(changes) < len(effect.cells) - 1:
        sentences.append("A rule's parameter does nothing at a table without that rule.")
    if len(effect.cells) == 1:
        sentences.append(f"Only {cell_name(effect.first.at)} was played, so there is nothing to hold against it.")
    if left_out := changes[_MOST_CELLS:]:
        sentences.append(f"The table has {counted(len(left_out), 'more cell')}.")
    return " ".join([*sentences, *_limits(effect)])


def _moved(effect: EffectFigures, cell: MeasuredCell) -> dict[str, Value]:
    """Return a cell's values on those axes on which it differs from the first cell."""
    return {axis: value for axis, value in cell.at.items() if value != effect.first.at[axis]}


def _moves_only_idle_axes(effect: EffectFigures, cell: MeasuredCell) -> bool:
    """Return whether a cell differs from the first only in parameters of rule files that its table lacks."""
    owners = {axis: axis.rpartition(".")[0] for axis in _moved(effect, cell)}  # a strategy's is its number
    return all(owner and not owner.isdecimal() and axis not in cell.rules for axis, owner in owners.items())


def _size(effect: EffectFigures, cell: MeasuredCell, changes: Changes, name: str) -> float:
    """Return a mean's change as a share of the larger figure, or a rate's as a share of par or of all games."""
    if name not in changes or not changes[name].is_decided:
        return 0.0
    values = effect.first.value(name), cell.value(name)
    whole = 1.0 if name == "unfinished" else effect.first.par if name in RATES else max(values)
    return abs(values[1] - values[0]) / whole


def _cell_sentences(effect: EffectFigures, cell: MeasuredCell, changes: Changes) -> Iterator[str]:
    """Yield the sentences that say how one cell differs from the first."""
    decided = [name for name, change in changes.items() if change.is_decided]
    decided.sort(key=lambda name: -_size(effect, cell, changes, name))
    measured = {name for name, change in changes.items() if change.difference is not None}
    if "skill" in measured and any(map(_is_below_par, (cell, effect.first))):
        measured.remove("skill")  # the edge of an expert who is weaker than the table says nothing of skill
    qualities = [_quality(effect, cell, name) for name in decided if name in measured & {*RATES, "length"}]
    undecided_words = joined([words for name, words in _QUALITIES.items() if name in measured - {*decided}], "or")
    moved = _moved(effect, cell)
    opening = f"With {cell_name(moved)} in place of {', '.join(format_value(effect.first.at[axis]) for axis in moved)}"
    unclear = f", with no clear change in {undecided_words}" if undecided_words else ""
    worst, other = sorted((cell, effect.first), key=lambda each: -each.unfinished)
    if worst.unfinished >= CENSORING_LIMIT:
        stalling, sound = cell_name(worst.at), cell_name(other.at)
        yield f"With {stalling}, most games do not finish, so it cannot be compared with {sound}."
        return
    if not decided and cell.withheld:
        yield f"{opening}, no change can be told apart from that of unfinished games."
    elif not decided:
        yield f"{opening}, no measure clearly changes. The intervals show how large a change could hide."
    elif qualities:
        yield f"{opening}, the game is {joined(qualities)}{unclear}."
    elif undecided_words:
        yield f"{opening}, there is no clear change in {undecided_words}."
    else:
        yield f"{opening}, only events can be compared."
    if any(changes[name].is_decided for name in PERCENTILES):
        yield f"The middle 80% of games last {cell.span} {effect.units.length}, against {effect.first.span}."
    if rates := _largest_rates(effect, cell, changes):
        yield f"Per {effect.step}, there are {joined(rates)}."
    if withheld := [name for name in cell.withheld or [] if name not in effect.derived]:
        named = [_QUALITIES[name] for name in withheld if name in _QUALITIES]
        named += ["some events"] if len(named) < len(withheld) else []
        yield f"Too many games do not finish for a verdict on {joined(named, 'or')}."


def _largest_rates(effect: EffectFigures, cell: MeasuredCell, changes: Changes) -> list[str]:
    """Return the words for the largest clear changes in the events' rates."""
    events = effect.event_rates

    def size(rate: str) -> float:
        # What happens about once a game, such as a comeback, is only spread over more turns in a longer one.
        own, in_a_game = (_size(effect, cell, changes, name) for name in (rate, events[rate]))
        is_rare = max(each.value(events[rate]) for each in (effect.first, cell)) < _RARE
        return min(own, in_a_game) if is_rare else own

    rates = sorted((rate for rate in events if changes[rate].is_decided), key=size, reverse=True)
    return [_event(effect, cell, rate, events[rate]) for rate in rates[:_MOST_EVENTS]]


def _quality(effect: EffectFigures, cell: MeasuredCell, name: str) -> str:
    before, after = effect.first.value(name), cell.value(name)
    rose, start, end = after > before, *_distinguishable(100 * before, 100 * after)
    if name == "length":
        return _relative(before, after, "longer", "shorter", "as long")
    if name == "unfinished":
        return f"{'more' if rose else 'less'} often unfinished ({start}% to {end}% of games)"
    if name == "seat_advantage":
        return f"{'less fair' if rose else 'fairer'} (the gap between seats goes from {start} to {end} points)"
    if min(before, after) < 0:
        return f"{'easier' if rose else 'harder'} for {effect.expert} (its edge goes from {start} to {end} points)"
    return f"{'more' if rose else 'less'} a game of skill ({effect.expert}'s edge goes from {start} to {end} points)"


def _event(effect: EffectFigures, cell: MeasuredCell, name: str, event: str) -> str:
    before, after = effect.first.value(name), cell.value(name)
    if before and after:
        return f"{_relative(before, after, 'more', 'fewer', 'as many')} {spaced(event)}"
    return f"{_rounded(after)} {spaced(event)} where there were none" if after else f"no {spaced(event)}"


def _limits(effect: EffectFigures) -> Iterator[str]:
    """Yield the sentences that say what the comparison cannot show."""
    worst = max(effect.cells, key=lambda cell: cell.unfinished)
    if (share := worst.unfinished) >= NOTABLY_UNFINISHED:
        yield f"With {cell_name(worst.at)}, {share:.1%} of games never finished; length and events leave those out."
    worst = max(effect.cells, key=lambda cell: cell.expert_unfinished or 0.0)
    if (share := worst.expert_unfinished or 0.0) >= worst.unfinished + NOTABLY_UNFINISHED:
        yield f"With {cell_name(worst.at)}, {share:.1%} of games at the expert's table never finished."
    if capped := sum(cell.stopped == "cap" for cell in effect.cells):
        yield f"Play stopped at the cap in {counted(capped, 'cell')}, short of the precision that was asked for."
    yield from network_change(effect.game, [(cell.at, cell.networks or {}) for cell in effect.cells])
    if len({cell.seats_by for cell in effect.cells}) > 1:
        yield "Seats are judged by losses in some cells and by wins in others."
    if len({cell.players for cell in effect.cells}) > 1:
        yield "At a larger table par is lower, so a point of skill or of seat advantage weighs more."
    if effect.expert and (weak := [cell for cell in effect.cells if _is_below_par(cell)]):
        yield (
            f"With {_some_cells(weak)}, {effect.expert} wins less often than par against {effect.strategy}, so its "
            "edge is no measure of skill. Name a stronger --expert, or a weaker -s."
        )
    if untrained := [cell for cell in effect.cells if cell.expert_notes]:
        where = "these tables" if len(untrained) == len(effect.cells) else _some_cells(untrained)
        yield (
            f"{effect.expert} was not trained for {where}, so skill may be understated there. "
            "`cardsim train` makes a model to give as --expert."
        )
    if not effect.expert:
        yield "To measure skill, name a strong player with --expert."


def _some_cells(cells: list[MeasuredCell]) -> str:
    """Return the names of the first few cells."""
    return "; ".join(cell_name(cell.at) for cell in cells[:_MOST_CELLS]) + " and more" * (len(cells) > _MOST_CELLS)


def _is_below_par(cell: MeasuredCell) -> bool:
    """Return whether the expert would win less often than par even if it won every unfinished game."""
    high = cell.measures["skill"].high
    return high is not None and high + (cell.expert_unfinished or 0.0) < 0


def _rounded(number: float) -> str:
    """Return a number rounded to two significant figures, or to a whole number."""
    return f"{number:,.{max(0, 1 - math.floor(math.log10(number)))}f}"


def _distinguishable(one: float, other: float) -> tuple[str, str]:
    """Return two numbers with enough decimals to tell them apart."""
    digits = next((digits for digits in range(1, 8) if abs(one - other) >= 2 * 10**-digits), 8)
    return f"{one:z.{digits}f}", f"{other:z.{digits}f}"


def _relative(before: float, after: float, more: str, less: str, times: str) -> str:
    ratio = after / before
    if round(ratio, 2) >= 2:
        return f"{_rounded(ratio)} times {times}"
    percent = "over 99" if ratio < 0.005 else _rounded(100 * abs(ratio - 1))
    return f"{percent}% {more if ratio > 1 else less}"
