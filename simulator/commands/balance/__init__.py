"""The command `balance`: the rules that give the game that a designer wants."""

from typing import Any

from simulator.commands.balance.document import Balance
from simulator.commands.balance.options import BalanceOptions
from simulator.commands.common.command import command
from simulator.commands.common.result import AxisResult, TidyTable


class BalanceResult(AxisResult):
    """The result of `balance`. `best` is the winner's value on each axis, or None if no table is shown to meet."""

    document_class = Balance

    best: dict[str, Any] | None
    games: int
    candidates: TidyTable
    levers: TidyTable
    budget: int
    stopped: str
    requirements: list[dict[str, Any]]
    objective: dict[str, str] | None
    margin: float
    strategies: list[str]
    expert: str | None
    combinations: int
    searched: bool
    first: dict[str, Any]
    rivals: list[dict[str, Any]]
    regret_bound: float | None
    spreads: list[dict[str, Any]]


@command(
    BalanceOptions,
    place=45,
    example="cardsim balance shiesta --vary equal=true,false --vary hand_size=3..5 \\\n"
    "  --require length=60..80 --maximize skill",
)
def balance(options: BalanceOptions) -> BalanceResult:
    """Find rules that meet your requirements.

    It searches the combinations of the axes' values for the best one that meets them, and measures that one again on
    fresh deals.

    Returns:
        The best table, a verdict on every other, and what each axis does.
    """
    from simulator.commands.balance.experiment import BalanceExperiment

    return BalanceResult.of(BalanceExperiment.run(options))
