"""The text tables of `balance`, which together fill one screen."""

from simulator.commands.balance.figures import BalanceFigures, Lever, changes_from, range_in_words, scale_of, written
from simulator.commands.effect.figures import Figure, spaced
from simulator.inputs.text import format_value
from simulator.reporting.tables import TextTable
from simulator.reporting.words import MISSING, cell_name, plus_or_minus
from simulator.statistics.measure_names import PERCENTILES, RATES

_MOST_RUNNERS_UP, _MOST_LEVERS = 2, 6


def tables_of(balance: BalanceFigures) -> list[TextTable]:
    """Return the tables for people to read, without any that would be empty. The main one is first."""
    tables = [_first(balance), _spreads(balance), _runners_up(balance), _levers(balance)]
    return [table for table in tables if table.rows]


def _first(balance: BalanceFigures) -> TextTable:
    first, objective, rows = balance.candidates[0], balance.objective, []
    for name in balance.criteria.measures:
        wanted = [range_in_words(requirement)] if (requirement := balance.requirement_on(name)) else []
        if objective and objective.measure == name:
            wanted.append("highest" if objective.direction == "maximize" else "lowest")
        rows.append(
            [spaced(name), ", ".join(wanted), first.verdicts.get(name, ""), *written(name, first.measures[name])]
        )
    role = {"meets": "Best", "undecided": "Most promising", "fails": "Nearest"}[first.verdict]
    return TextTable(
        f"{role}: {cell_name(first.at)}", ["measure", "wanted", "verdict", "value", "95% interval"], rows, 3
    )


def _spreads(balance: BalanceFigures) -> TextTable:
    requirement, rows = balance.requirement_on("length"), []
    for each in balance.spreads:
        span = " to ".join(dict.fromkeys(written(name, each.measures[name])[0] for name in PERCENTILES))
        within = [_with_margin("unfinished", each.within)] if each.within else []
        length, seats = (_with_margin(name, each.measures[name]) for name in ("length", "seat_advantage"))
        rows.append([each.strategy, length, span, *within, seats])
    columns = [
        "among",
        "length",
        "middle 80%",
        *([range_in_words(requirement)] if requirement else []),
        "seat advantage",
    ]
    return TextTable(f"How it plays, in {balance.units.length}", columns, rows)


def _runners_up(balance: BalanceFigures) -> TextTable:
    first, *others = balance.candidates
    shown = others[:_MOST_RUNNERS_UP]
    names = [name for name in balance.criteria.measures if any(each.measures[name].value is not None for each in shown)]
    rows = [
        [changes_from(first, each.at), each.verdict, *(_with_margin(name, each.measures[name]) for name in names)]
        for each in shown
    ]
    return TextTable("Runners-up", ["the same, but", "verdict", *map(spaced, names)], rows, 2)


def _levers(balance: BalanceFigures) -> TextTable:
    """Return, for the axes that matter most, the value that most clearly changes each measure."""
    names = list(dict.fromkeys(each.measure for each in balance.levers))
    strongest: dict[str, dict[str, Lever]] = {}
    for each in sorted((each for each in balance.levers if each.is_decided), key=_size):
        strongest.setdefault(each.axis, {})[each.measure] = each
    largest = {name: max(_size(each)[0] for each in balance.levers if each.measure == name) for name in names}
    axes = sorted(
        strongest, key=lambda axis: -sum(_size(each)[0] / largest[name] for name, each in strongest[axis].items())
    )
    names = [name for name in names if any(name in each for each in strongest.values())]
    rows = [[axis, *(_lever(strongest[axis].get(name)) for name in names)] for axis in axes[:_MOST_LEVERS]]
    return TextTable("Levers: each axis's largest clear change from the average", ["axis", *map(spaced, names)], rows)


def _size(lever: Lever) -> tuple[float, bool]:
    """Return a lever's size, rounded so that the two of a switch tie, and whether it is the one that raises."""
    difference = lever.difference or 0.0
    return round(abs(difference), 12), difference > 0


def _lever(lever: Lever | None) -> str:
    if not lever:
        return MISSING
    change = _with_margin(lever.measure, Figure(lever.difference, lever.low, lever.high), "+")
    return f"{format_value(lever.value)}: {change}"


def _with_margin(measure: str, figure: Figure, sign: str = "") -> str:
    text = plus_or_minus(figure.estimate, scale_of(measure), sign, most_decimals=6)
    return f"{text}%" if measure in RATES and text != MISSING else text
