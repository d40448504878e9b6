"""The text tables of `effect`: a row for each measure of two cells, or a row for each of more cells."""

from simulator.commands.effect.figures import Change, Changes, EffectFigures, MeasuredCell, spaced
from simulator.inputs.text import format_value
from simulator.reporting.tables import TextTable
from simulator.reporting.words import MISSING, cell_name, decimals_for_change, plus_or_minus
from simulator.statistics.measure_names import PERCENTILES, RATES

_MOST_AXES_IN_COLUMNS = 2  # more leave no room for the intervals
_MOST_CELLS_IN_COLUMNS = 5
_MOST_DECIMALS = 6


def tables_of(effect: EffectFigures) -> list[TextTable]:
    """Return the tables for people to read. The main one is first."""
    if not has_a_row_a_cell(effect):
        return [_by_measure(effect)]
    has_room = effect.events and len(effect.cells) <= _MOST_CELLS_IN_COLUMNS
    return [_by_cell(effect), *([_events(effect)] if has_room else [])]


def has_a_row_a_cell(effect: EffectFigures) -> bool:
    """Return whether there are too many cells to print every change."""
    return len(effect.cells) > 2


def _by_measure(effect: EffectFigures) -> TextTable:
    names = [*effect.lengths, *effect.shares, *effect.event_rates, *effect.events]
    show = _rounded if effect.effects else _with_margin  # the change's interval takes the room of the values' own
    rows = [[spaced(name), *(show(cell, name) for cell in effect.cells)] for name in names]
    columns = ["measure", *(_values(cell) for cell in effect.cells)]
    title = f"A game among {effect.strategy} players, by {', '.join(effect.axes)}"
    for _, changes in effect.changes():
        rows = [[*row, *_change_cells(changes[name])] for name, row in zip(names, rows, strict=True)]
        columns += ["change", "95% interval"]
    return TextTable(title, columns, rows)


def _by_cell(effect: EffectFigures) -> TextTable:
    is_brief = len(effect.axes) > _MOST_AXES_IN_COLUMNS
    show, percentiles = _rounded if is_brief else _with_margin, effect.lengths[1:]
    names = ["length", *effect.shares]
    labels, rows = [", ".join(effect.axes)] if is_brief else effect.axes, []
    for cell, changes in [(effect.first, {}), *effect.changes()]:
        length, *shares = (_starred(show(cell, name), changes, name) for name in names)
        span = [_starred(cell.span, changes, *percentiles)] if percentiles else []
        values = [_values(cell)] if is_brief else map(format_value, cell.at.values())
        rows.append([*values, length, *span, *shares])
    columns = [*labels, "length", *(["middle 80%"] if percentiles else []), *map(spaced, effect.shares)]
    title = f"A game among {effect.strategy} players, against {cell_name(effect.first.at)}"
    return TextTable(title, columns, rows, len(labels))


def _events(effect: EffectFigures) -> TextTable:
    cells = [(effect.first, {}), *effect.changes()]
    rows = [
        [spaced(event), *(_starred(_with_margin(cell, name), changes, name) for cell, changes in cells)]
        for name, event in (effect.event_rates or {event: event for event in effect.events}).items()
    ]
    title = f"Events per {effect.step if effect.derived else 'game'}, by {', '.join(effect.axes)}"
    return TextTable(title, ["event", *map(_values, effect.cells)], rows)


def _values(cell: MeasuredCell) -> str:
    return ", ".join(map(format_value, cell.at.values()))


def _starred(text: str, changes: Changes, *names: str) -> str:
    return f"*{text}" if any(changes[name].is_decided for name in names if name in changes) else text


def _rounded(cell: MeasuredCell, name: str) -> str:
    return _with_margin(cell, name).partition(" ")[0]


def _with_margin(cell: MeasuredCell, name: str) -> str:
    estimate = cell.measures[name].estimate
    if name in PERCENTILES and estimate.half_width is not None:
        return f"{estimate.value:,.0f} ±{estimate.half_width:,.0f}"
    return plus_or_minus(estimate, 100 if name in RATES else 1, most_decimals=_MOST_DECIMALS)


def _change_cells(change: Change) -> list[str]:
    """Return a difference and its interval, with enough decimals to tell the ends from each other and from zero."""
    if change.difference is None or change.low is None or change.high is None:
        return [MISSING, MISSING]
    scale = 100 if change.measure in RATES else 1
    value, low, high = (scale * each for each in (change.difference, change.low, change.high))
    digits = 0 if change.measure in PERCENTILES else decimals_for_change(low, high, _MOST_DECIMALS)
    return [f"{'*' * change.is_decided}{value:+z,.{digits}f}", f"{low:z,.{digits}f} to {high:z,.{digits}f}"]
