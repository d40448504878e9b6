"""Writing entrants into a state, where its engine can call them."""

from collections.abc import Collection, Sequence
from typing import Any

from simulator.errors import located
from simulator.games.game import Conditions, Game
from simulator.games.specs import Entrant
from simulator.kernel.match import CompiledEntrant
from simulator.usercode.plain_python import PlainDecision
from simulator.usercode.strategy_code import compile_decision


class Agents:
    """Compiles what the entrants need, and keeps alive all that the state then points to.

    `in_python` are the entrants, by place, that are not compiled.
    """

    def __init__(
        self, game: Game, conditions: Conditions, state: Any, entrants: Sequence[Entrant], in_python: Collection[int]
    ) -> None:
        self._game, self._conditions = game, conditions
        self._arrays: list[Any] = []
        self.plain_decisions: list[PlainDecision] = []
        self.routines: dict[int, Any] = {}  # by address
        for place, entrant in enumerate(entrants):
            with located(entrant.name):
                self._enter(state.match.entrants[place], entrant, place in in_python)

    def _enter(self, record: CompiledEntrant, entrant: Entrant, in_python: bool) -> None:
        game, strategy, values = self._game, entrant.strategy, entrant.values
        for slot, (name, option) in enumerate(strategy.parameters.items()):
            record.parameters[slot] = option.encode(values[name])
        for slot, (name, option) in enumerate(game.traits.items()):
            record.agent.traits[slot] = option.encode(values[name])
        if (data := strategy.data_for(self._conditions, values)) is not None:
            self._arrays.append(data)
            record.agent.data = data.ctypes.data
        for slot, decision in enumerate(game.decisions):
            if decision.name not in strategy.functions:
                continue
            if in_python:
                self.plain_decisions.append(PlainDecision(strategy, entrant.given, decision))
                record.agent.code[slot] = self.plain_decisions[-1].address
            else:
                routine = compile_decision(strategy, decision, game.digest)
                self.routines[routine.address] = routine
                record.agent.code[slot] = routine.address
