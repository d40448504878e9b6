"""Code for one table: the driver, the engine, the listener and the strategies as one function, with constant rules.

It comes from the same IR as the general code, so it plays the same games.
"""

import ctypes
import functools
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator.execution.driver import play_deals
from simulator.games.game import Game, TableConfig, new_state
from simulator.jit.cache import Sources, digest_of
from simulator.jit.compiling import Routine
from simulator.jit.linking import Linked, Linker, Switch
from simulator.jit.structs import field_classes
from simulator.kernel.match import Agent, LinkedCode, Match, Seat

_MOST_LINES = 5_000  # of IR: a larger strategy takes seconds to optimise again, and its call costs next to nothing
_SOURCES = Sources("execution/specialising.py")  # `link` decides what goes into the code

_lock = threading.Lock()


@dataclass(frozen=True)
class _Table:
    """All that the code depends on. A seed, parameters and traits are not among it."""

    game: Game
    image: bytes
    is_heard: bool
    # By decision, for each entrant that has a function for it: its routine, or None for plain Python.
    deciders: tuple[tuple[tuple[int, Routine | None], ...], ...]

    @property
    def digest(self) -> str:
        code = [[(place, routine and routine.digest) for place, routine in each] for each in self.deciders]
        parts = [play_deals(), self.game.engine_code, *([self.game.listener_code] if self.is_heard else [])]
        return digest_of([each.digest for each in parts], self.image.hex(), code, _SOURCES.digest)


def specialised(game: Game, config: TableConfig, match: Match, routines: Mapping[int, Routine]) -> Linked:
    """`play_deals`, for the entrants and listeners that `match` has. `routines` are theirs, by address."""
    image = new_state(game, config)
    for name in ("is_counted", "is_observed", "memory_row"):
        setattr(image.match, name, getattr(match, name))
    image.match.listener = bool(match.listener)
    deciders = tuple(
        tuple(
            (place, routines.get(code)) for place, each in enumerate(match.entrants) if (code := each.agent.code[slot])
        )
        for slot in range(len(game.decisions))
    )
    with _lock:  # threads that want the same code wait for the first
        return _linked(_Table(game, bytes(image), bool(match.listener), deciders))


@functools.lru_cache(maxsize=32)
def _linked(table: _Table) -> Linked:
    return Linked(table.digest, lambda: link(table)[1])


def link(table: _Table) -> tuple[Linker, bytes]:
    game, linker = table.game, Linker(play_deals())
    parts = {"engine": (game.engine_code, 0)} | ({"listener": (game.listener_code, 4)} if table.is_heard else {})
    for name, (part, numbers) in parts.items():
        if linker.add(part, name):
            linker.bind(Match.linked.offset + getattr(LinkedCode, name).offset, name, numbers)
    for slot, (decision, deciders) in enumerate(zip(game.decisions, table.deciders, strict=True)):
        places_by_routine: dict[Any, list[int]] = defaultdict(list)
        for place, routine in deciders:
            places_by_routine[routine].append(place)
        cases = {
            f"strategy_{slot}_{number}": places
            for number, (routine, places) in enumerate(places_by_routine.items())
            if game.steps and routine and linker.add(routine, f"strategy_{slot}_{number}", _MOST_LINES)
        }
        if cases:
            by_entrant = Switch(
                stride=ctypes.sizeof(Seat),  # a view's first number is its seat
                key_offset=Match.seats.offset + Seat.entrant.offset,
                address_offset=Match.seats.offset + Agent.code.offset + 8 * slot,
                cases=cases,
                is_exhaustive=len(cases) == len(places_by_routine),
            )
            numbers = len(field_classes(decision.view)) - 1
            linker.bind_switch(Match.linked.offset + LinkedCode.code.offset + 8 * slot, by_entrant, numbers)
    return linker, linker.finish(table.image)
