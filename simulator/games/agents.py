"""Writing entrants into a state, where its engine can call them."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from simulator.compat.names import PLUG_IN_RELEASE
from simulator.errors import BadInput, located
from simulator.games.game import Game, TableConfig
from simulator.games.specs import Entrant, check_decisions
from simulator.kernel.match import MEMORY_SIZE, CompiledEntrant
from simulator.strategies.capture import captures_of
from simulator.strategies.plain_python import PlainDecision
from simulator.strategies.strategy import OBSERVE, Decision, Strategy
from simulator.strategies.translation.driver import compile_decision


class Agents:
    """Compiles the entrants, writes them into a state, and keeps alive all that the state then points to.

    `in_python` holds the indexes of the entrants that run as plain Python.

    Attributes:
        plain_decisions: The callbacks of those that run as plain Python.
        routines: The machine code of the others, by address.
    """

    def __init__(
        self, game: Game, config: TableConfig, state: Any, entrants: Sequence[Entrant], in_python: Collection[int]
    ) -> None:
        self._game, self._config, self._state = game, config, state
        self._arrays: list[Any] = []
        self._compiled = functools.cache(compile_decision)  # once for all the seats of a strategy
        self.plain_decisions: list[PlainDecision] = []
        self.routines: dict[int, Any] = {}
        for place, entrant in enumerate(entrants):
            with located(entrant.name):
                self._enter(state.match.entrants[place], entrant, place in in_python)

    def _enter(self, record: CompiledEntrant, entrant: Entrant, in_python: bool) -> None:
        game, strategy, values = self._game, entrant.strategy, entrant.values
        for slot, (name, option) in enumerate(strategy.parameters.items()):
            record.parameters[slot] = option.encode(values[name])
        for slot, (name, option) in enumerate(game.traits.items()):
            record.agent.traits[slot] = option.encode(values[name])
        if (data := _data_for(game, entrant, self._config)) is not None:
            self._arrays.append(data)
            record.agent.data = data.ctypes.data
        record.agent.memory_size = 0 if strategy.memory == MEMORY_SIZE else strategy.memory
        for decision in decisions_of(game, strategy):
            address = self._address_of(entrant, decision, in_python)
            if decision.name == OBSERVE:
                record.agent.observer = address
            else:
                record.agent.code[game.decisions.index(decision)] = address

    def _address_of(self, entrant: Entrant, decision: Decision, in_python: bool) -> int:
        if in_python or entrant.strategy.bots:
            self.plain_decisions.append(PlainDecision(entrant.strategy, entrant.given, decision, self._state))
            return self.plain_decisions[-1].address
        # A plug-in's own strategies have no fallback, so they go on compiling as they did when it was written.
        release = entrant.release or (PLUG_IN_RELEASE if entrant.is_built_in else "")
        routine = self._compiled(entrant.strategy, decision, release)
        self.routines[routine.address] = routine
        return routine.address


def decisions_of(game: Game, strategy: Strategy) -> list[Decision]:
    """Return the decisions for which a strategy has a function. Observing counts as one, whose answer is ignored."""
    check_decisions(game, strategy)
    decisions = [decision for decision in game.decisions if decision.name in strategy.functions]
    if strategy.observe is None:
        return decisions
    if game.steps is None:
        raise BadInput(f"It observes, but {game.name} shows its events to no seat.")
    return [*decisions, Decision(OBSERVE, game.decisions[0].view, int, "nothing", str)]


def _data_for(game: Game, entrant: Entrant, config: TableConfig) -> Any:
    """Return the array that an entrant's views point to: its own, or that of the learned player that it calls."""
    own = entrant.strategy.data_for(config, entrant.values)
    if own is not None or entrant.is_built_in:
        return own
    reached = (each for capture in captures_of(entrant.strategy) for each in capture.strategies)
    called = {each: None for each in reached if game.is_played_by(each)}  # `find_game` reaches other games' too
    given = (each.data_for(config, {key: o.default for key, o in each.parameters.items()}) for each in called)
    arrays = [array for array in given if array is not None]
    if any(not np.array_equal(array, arrays[0]) for array in arrays[1:]):
        raise BadInput("It calls learned players with different models, and a strategy can hold only one.")
    return arrays[0] if arrays else None
