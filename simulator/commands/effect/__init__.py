"""The command `effect`: what a rule, a deck or another player does to the game itself."""

from typing import Any

from simulator.commands.common.command import command
from simulator.commands.common.result import AxisResult, TidyTable
from simulator.commands.effect.document import Effect
from simulator.commands.effect.options import EffectOptions


class EffectResult(AxisResult):
    """The result of `effect`. `measures` has each cell's figures, and `effects` their changes from the first cell."""

    document_class = Effect

    effects: TidyTable
    measures: TidyTable
    derived: list[str]
    strategy: str
    expert: str | None
    meanings: dict[str, str]
    cells: list[dict[str, Any]]


@command(EffectOptions, place=40, example="cardsim effect shiesta --preset shithead --vary burn_again=true,false")
def effect(options: EffectOptions) -> EffectResult:
    """Measure what a rule does to the game.

    It takes axes as sweep does, and compares each cell with the first in length, fairness, the reward for skill, and
    events. Without an axis, it tries four deck counts.

    Returns:
        Each measure in each cell, and its change from the first cell.
    """
    from simulator.commands.effect.experiment import EffectExperiment

    return EffectResult.of(EffectExperiment.run(options))
