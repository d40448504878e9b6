"""The fallback to plain Python: work that users' compiled code aborts is done again with that code uncompiled.

Guards raise where compiled code would differ from Python, so even a case that no sample met gets Python's result.
Every command does this through `with_fallback`.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from simulator.errors import BadInput, StrategyFailed
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.statistics.tally import Rows

Result = TypeVar("Result")


class FallbackForbidden(BadInput):
    """A strategy or a rule would have to run as plain Python, and --strict was given."""


def fallback_notice(name: str, reason: str, strict: bool, slowdown: str = "about 100 times") -> str:
    """Return the notice that this strategy or rule runs as plain Python, or if `strict` raise FallbackForbidden."""
    if strict:
        raise FallbackForbidden(f"{name} would run as plain Python, which --strict forbids. {reason}")
    return f"{name} runs as plain Python, {slowdown} slower. {reason}"


def with_fallback(attempt: Callable[[Lineup], Result], lineup: Lineup, plain: Lineup | None = None) -> Result:
    """Return `attempt(lineup)`, or if a strategy or a rule fails in it, `attempt(plain)`.

    `plain` defaults to the line-up with users' strategies and rules in plain Python.
    """
    try:
        return attempt(lineup)
    except (Fault, StrategyFailed):
        plain = plain or lineup.with_users_in_python
        if (plain.in_python, plain.config.custom) == (lineup.in_python, lineup.config.custom):
            raise
    return attempt(plain)


def play_with_fallback(
    simulation: Simulation, first_deal: int, deals: int, with_details: bool = False
) -> Iterator[Rows]:
    """Yield the rows of these deals, in order and in parts. A Fault is raised only if plain Python meets it too."""
    end, simulations = first_deal + deals, {simulation.lineup.token: simulation}

    def play_to_first_fault(lineup: Lineup) -> Rows:
        if lineup is not simulation.lineup:
            simulations[lineup.token] = simulations.get(lineup.token) or Simulation(lineup)
            return simulations[lineup.token].play(first_deal, 1, with_details)
        try:
            return simulation.play(first_deal, end - first_deal, with_details)
        except Fault as fault:
            if fault.deal == first_deal or lineup.with_users_in_python is lineup:
                raise
            return simulation.play(first_deal, fault.deal - first_deal, with_details)

    while first_deal < end:
        rows = with_fallback(play_to_first_fault, simulation.lineup)
        yield rows
        first_deal += len(rows) // simulation.lineup.games_per_deal


def lineup_to_watch(seated: Lineup, deal: int) -> Lineup:
    """Return the line-up that gives this deal as a run plays it, without falling back midway."""

    def dry_run(lineup: Lineup) -> Lineup:
        if lineup.with_users_in_python is not lineup:
            Simulation(lineup).play(deal, 1)
        return lineup

    return with_fallback(dry_run, seated)
