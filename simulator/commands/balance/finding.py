"""What `balance` found, in a few plain sentences."""

from collections import Counter

from simulator.commands.balance.figures import BalanceFigures, JudgedTable, Spread, range_in_words, scale_of, written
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
        more = f", and so may {counted(len(balance.rivals) - 1, 'other table')}" if len(balance.rivals) > 1 else ""
        close = " It is too close to a requirement's limit to call." if balance.stopped == "decided" else ""
        sentences.append(f"{cell_name(balance.rivals[0])} may still be better{more}.{close}")
    elif balance.regret_bound is not None:
        amount = f"{float(f'{balance.regret_bound * scale_of(name):.2g}'):,g}"
        unit = "" if name not in RATES else " point" if amount == "1" else " points"
        which = "candidate that meets them" if balance.requirements else "other candidate"
        sentences.append(f"No {which} is better by more than {amount}{unit}.")
    return sentences


def _no_winner(balance: BalanceFigures, first: JudgedTable) -> list[str]:
    if first.verdict == "undecided":
        open_ones = joined([_standing(balance, first, name) for name in first.with_verdict("undecided")])
        return [
            f"No table is shown to meet the requirements. The most promising is {cell_name(first.at)}: {open_ones}."
        ]
    undecided = balance.verdict_counts["undecided"]
    opening = "No table is shown to meet" if undecided or balance.searched else "No table meets"
    failed = joined([_standing(balance, first, name) for name in first.with_verdict("fails")])
    name, count = Counter(name for each in balance.candidates for name in each.with_verdict("fails")).most_common(1)[0]
    everyone = len(balance.candidates)
    return [
        f"{opening} the requirements. The nearest is {cell_name(first.at)}, but {failed}.",
        f"What stands in the way is {spaced(name)}, on which {count:,} of {counted(everyone, 'table')} failed.",
    ]


def _standing(balance: BalanceFigures, table: JudgedTable, name: str) -> str:
    """Return where a measure stands against its requirement."""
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
