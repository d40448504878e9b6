"""The strategies that play an environment's other seats, inside its compiled step."""

import ctypes
import functools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.envs.rows import StateRows
from simulator.envs.states import GameState
from simulator.errors import BadInput
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import explain_in_place
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation
from simulator.games.game import TableConfig
from simulator.games.specs import Entrant, labelled, notes_on
from simulator.kernel.match import Agent, Match
from simulator.kernel.states import copy_game, snapshot
from simulator.strategies.pickling import pack, unpack

_MOST_MEMORY = 2**29  # floats, in the memories of all seats of all rows


class Opponents:
    """The line-up of a vector environment, to whose code and buffers every row's state points.

    Entrant 0 is the learner. In the line-up, a copy of the first opponent stands in for it.

    Attributes:
        backup: The state in which the stepper keeps a row as it was before the step.
    """

    def __init__(self, first: GameState, given: Sequence[Entrant], rows: StateRows) -> None:
        if len(given) >= first.players:
            raise BadInput(f"{len(given)} opponents leave you no seat at a table of {first.players}.")
        if len(rows) * first.players * max(each.strategy.memory for each in given) > _MOST_MEMORY:
            raise BadInput(f"The opponents' memories would hold over {_MOST_MEMORY:,} floats. Give a smaller size.")
        self._rows, self._learner = rows, Agent(traits=first.record.match.seats[0].agent.traits)
        self._lineup = _checked_lineup(first, given)
        self._memories = np.zeros((len(rows), first.players * self._simulation.state.match.memory_row))
        self._connect_all()

    @property
    def config(self) -> TableConfig:
        """The table config, after the differential check of its rule files."""
        return self._lineup.config

    @functools.cached_property
    def _simulation(self) -> Simulation:
        return Simulation(self._lineup)

    @functools.cached_property
    def _in_python(self) -> Simulation:
        return Simulation(replace(self._lineup, in_python=frozenset(range(len(self._lineup.entrants)))))

    def step_again(self, row: int, step_row: Callable[[int], bool]) -> None:
        """Repeat a row's step, in which an opponent failed, in plain Python. Raise StrategyFailed if it fails again.

        `step_row` takes the step in a row, and returns whether it succeeded.
        """
        state = self._rows[row]
        _pass_on_interrupt(self._simulation)
        if state.match.seats[state.match.at_fault].entrant in self._lineup.in_python:
            raise self._failure(self._simulation, state.match)
        copy_game(state, self.backup)
        self._connect(row, self._in_python)
        try:
            if not step_row(row):
                _pass_on_interrupt(self._in_python)
                raise self._failure(self._in_python, state.match)
        finally:
            self._connect(row, self._simulation)

    def _failure(self, simulation: Simulation, match: Match) -> Exception:
        order = [seat.entrant for seat in match.seats[: match.players]]
        return explain_in_place(simulation, Fault(0, order, match.at_fault))

    def _connect_all(self) -> None:
        self.backup = snapshot(self._simulation.state)
        for row in range(len(self._rows)):
            self._connect(row, self._simulation)

    def _connect(self, row: int, simulation: Simulation) -> None:
        """Give a row's state all that ties the simulation's state to its job, but memories of its own."""
        match, source = self._rows[row].match, simulation.state.match
        start, size = Match.listener.offset, Match.counts.offset - Match.listener.offset
        ctypes.memmove(ctypes.addressof(match) + start, ctypes.addressof(source) + start, size)
        match.memory_at = self._memories[row].ctypes.data
        match.entrants[1 : match.players] = source.entrants[1 : match.players]
        match.entrants[0].agent = self._learner
        for seat in match.seats[: match.players]:
            seat.agent = match.entrants[seat.entrant].agent

    def _seats_with_objects(self) -> Iterator[tuple[Any, Any]]:
        """Yield each seat of each row whose strategy is a class, with that strategy's `Bots`."""
        for state in self._rows:
            for seat in state.match.seats[: state.match.players]:
                if seat.bot:
                    yield seat, self._lineup.entrants[seat.entrant].strategy.bots

    def __getstate__(self) -> tuple[Any, ...]:
        objects = [bots.of(seat) for seat, bots in self._seats_with_objects()]
        payload = pack((self._lineup, objects), type(self._lineup.game).__module__)
        return self._rows, self._learner, self._memories, payload

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._rows, self._learner, self._memories, payload = state
        self._lineup, objects = unpack(payload)
        self._connect_all()
        for (seat, bots), own in zip(self._seats_with_objects(), objects, strict=True):
            bots.install(seat, own)


def _checked_lineup(first: GameState, given: Sequence[Entrant]) -> Lineup:
    """Return the line-up after the differential check, and print its notices. The last given fills the seats left."""
    game, config = first.game, first.config
    opponents = labelled([*given, *[given[-1]] * (config.players - 1 - len(given))])
    seated, notify = (opponents[0], *opponents), functools.partial(print, file=sys.stderr)
    check = DifferentialCheck(game, seated)
    config = check.config(config)
    lineup = check.checked(Lineup(game, config, seated, AS_GIVEN, 0, in_python=check.places(config, seated)))
    check.announce(notify)
    for note in notes_on(config, opponents):
        notify(note)
    # A step that falls back is taken twice, and nothing could undo it in the objects of a strategy that is a class.
    return lineup.with_users_in_python if any(each.strategy.bots for each in opponents) else lineup


def _pass_on_interrupt(simulation: Simulation) -> None:
    """Raise any Ctrl-C that came while a strategy ran as plain Python, and so looked like its fault."""
    for decision in simulation.agents.plain_decisions:
        if isinstance(error := decision.error, KeyboardInterrupt):
            decision.error = None
            raise error
