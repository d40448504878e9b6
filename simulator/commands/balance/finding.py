"""What `balance` found, in a few plain sentences."""

from collections import Counter
from decimal import ROUND_CEILING, Context

from simulator.commands.balance.figures import (
    BalanceFigures,
    JudgedTable,
    Spread,
    changes_from,
    range_in_words,
    scale_of,
    written,
)
from simulator.commands.effect.figures import spaced
from simulator.inputs.text import counted
from simulator.reporting.cells import NOTABLY_UNFINISHED
from simulator.reporting.words import cell_name, joined
from simulator.statistics.intervals import CENSORING_LIMIT
from simulator.statistics.measure_names import RATES


def write_finding(balance: BalanceFigures) -> str:
    """Return the answer, how sure it is, and what a mean would hide."""
    first = balance.candidates[0]
    sentences = _winner(balance, first) if balance.best else _no_winner(balance, first)
    if balance.stopped == "budget":
        sentences.append("The budget ran out before all was decided.")
    if balance.searched:
        sentences.append(f"The {balance.combinations:,} tables were searched, not listed, so one may have been missed.")
    if balance.best:
        sentences += _spread(balance)
    return " ".join(sentences)


def _winner(balance: BalanceFigures, first: JudgedTable) -> list[str]:
    sentences = [f"Play with {cell_name(first.at)}."]
    if balance.requirements:
        sentences.append("On fresh deals, it meets every requirement.")
    if not (objective := balance.objective):
        return sentences
    name, extreme = objective.measure, "highest" if objective.direction == "maximize" else "lowest"
    value, interval = written(name, first.measures[name])
    among = "of the finalists that meet them" if balance.requirements else "of the finalists"
    sentences.append(f"Its {spaced(name)}, {value} ({interval}), is the {extreme} {among}.")
    if balance.rivals:
        more = f", like {counted(len(balance.rivals) - 1, 'other table')}," if len(balance.rivals) > 1 else ""
        close = ", but is too close to a requirement's limit to call" if balance.stopped == "decided" else ""
        sentences.append(f"The same with {changes_from(first, balance.rivals[0])}{more} may be better{close}.")
    if balance.regret_bound is not None:
        which = "candidate that meets the requirements" if balance.requirements else "other candidate"
        by = f" by more than {_amount(name, balance.regret_bound)}" if balance.regret_bound else ""
        sentences.append(f"No {which} is better{by}.")
    return sentences


def _amount(measure: str, bound: float) -> str:
    """Return a bound on a difference, rounded up to two digits."""
    amount = Context(prec=2, rounding=ROUND_CEILING).create_decimal(f"{bound * scale_of(measure):.10g}").normalize()
    return f"{amount:,f}" + ("" if measure not in RATES else " point" if amount == 1 else " points")


def _no_winner(balance: BalanceFigures, first: JudgedTable) -> list[str]:
    if first.verdict == "undecided":
        open_ones = joined([_against_requirement(balance, first, name) for name in first.with_verdict("undecided")])
        close = ["That is too close to call. Move the limit a little, or give a smaller --margin."]
        return [
            f"No table is shown to meet the requirements. The most promising is {cell_name(first.at)}: {open_ones}.",
            *(close if balance.stopped == "decided" else []),
        ]
    undecided = balance.verdict_counts["undecided"]
    opening = "No table is shown to meet" if undecided or balance.searched else "No table meets"
    failed = joined([_against_requirement(balance, first, name) for name in first.with_verdict("fails")])
    failures = Counter(name for each in balance.candidates for name in each.with_verdict("fails"))
    name = max(first.with_verdict("fails"), key=failures.__getitem__)
    count, everyone = failures[name], len(balance.candidates)
    return [
        f"{opening} the requirements. The nearest is {cell_name(first.at)}, but {failed}.",
        f"What stands in the way is {spaced(name)}, on which {count:,} of {counted(everyone, 'table')} failed.",
    ]


def _against_requirement(balance: BalanceFigures, table: JudgedTable, name: str) -> str:
    """Return a clause that gives a measure's value and what is required of it."""
    requirement, figure = balance.requirement_on(name), table.measures[name]
    if table.verdicts[name] == "fails" and (not requirement or requirement.verdict_on(figure.estimate) != "fails"):
        return f"{CENSORING_LIMIT:.0%} or more of its games never finish, so its {spaced(name)} cannot be measured"
    assert requirement
    if figure.value is None:
        return f"its {spaced(name)} was not measured"
    value, interval = written(name, figure)
    return f"its {spaced(name)} is {value} ({interval}) and must be {range_in_words(requirement)}"


def _spread(balance: BalanceFigures) -> list[str]:
    usual, unit, sentences = balance.spreads[0], balance.units.length, []
    if usual.within and (requirement := balance.requirement_on("length")):
        share = f"{usual.within.value:.0%} of the games among {usual.strategy} players"
        sentences.append(f"The length is a mean: {share} take {range_in_words(requirement)} {unit}.")
    for spread in balance.spreads:
        if spread.is_expert and spread.strategy not in balance.strategies:
            sentences += _among_experts(balance, spread)
        if (unfinished := spread.measures["unfinished"].value or 0.0) >= NOTABLY_UNFINISHED:
            sentences.append(f"Among {spread.strategy} players, {unfinished:.1%} of games never finish.")
    return sentences


def _among_experts(balance: BalanceFigures, spread: Spread) -> list[str]:
    """Return a sentence on each requirement that a table of experts clearly fails."""
    return [
        f"Among {spread.strategy} players, {spaced(each.measure)} is {value} ({interval}), which fails the requirement."
        for each in balance.requirements
        if each.measure in spread.measures and each.verdict_on(spread.measures[each.measure].estimate) == "fails"
        for value, interval in [written(each.measure, spread.measures[each.measure])]
    ]
