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
from simulator.jit.cache import digest_of
from simulator.jit.compiling import Routine
from simulator.jit.linking import Linked, Linker
from simulator.jit.structs import field_classes
from simulator.kernel.match import Agent, LinkedCode, Match, Seat

_MOST_LINES = 5_000  # of IR: a larger strategy takes seconds to optimise again, and its call costs next to nothing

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
        return digest_of([each.digest for each in parts], self.image.hex(), code)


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
    functions_at, glue = {}, []
    parts = {"engine": (game.engine_code, 0)} | ({"listener": (game.listener_code, 4)} if table.is_heard else {})
    for name, (part, numbers) in parts.items():
        if linker.add(part, name):
            functions_at[Match.linked.offset + getattr(LinkedCode, name).offset] = name
            glue.append(f"declare i32 @{name}({_parameters(numbers)})")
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
            functions_at[Match.linked.offset + LinkedCode.code.offset + 8 * slot] = f"ask_{slot}"
            numbers = len(field_classes(decision.view)) - 1
            glue.append(_asking_ir(slot, numbers, cases, covers_all=len(cases) == len(places_by_routine)))
    return linker, linker.finish(table.image, functions_at, glue)


def _parameters(numbers: int) -> str:
    """Numba's calling convention, for a function of a state and so many whole numbers. A view's first is its seat."""
    return ", ".join(["ptr %answer", "ptr %exception", "ptr %state", *(f"i64 %n{place}" for place in range(numbers))])


def _asking_ir(slot: int, numbers: int, cases: Mapping[str, list[int]], covers_all: bool) -> str:
    """A function that calls the strategy of a view's seat: directly if it is among the cases, or else by address."""
    parameters = _parameters(numbers)
    labels = " ".join(f"i64 {place}, label %{name}" for name, places in cases.items() for place in places)
    calls = "\n".join(f"{name}: %{name}.r = call i32 @{name}({parameters})\n ret i32 %{name}.r" for name in cases)
    declarations = "\n".join(f"declare i32 @{name}({parameters})" for name in cases)
    return f"""
        {declarations}
        define i32 @ask_{slot}({parameters}) alwaysinline {{
            %seat = getelementptr inbounds [{ctypes.sizeof(Seat)} x i8], ptr %state, i64 %n0
            %entrant.at = getelementptr inbounds i8, ptr %seat, i64 {Match.seats.offset + Seat.entrant.offset}
            %entrant = load i64, ptr %entrant.at
            switch i64 %entrant, label %{next(iter(cases)) if covers_all else "by_address"} [{labels}]
        {calls}
        by_address:
            %code.at = getelementptr inbounds i8, ptr %seat, i64 {Match.seats.offset + Agent.code.offset + 8 * slot}
            %code = load ptr, ptr %code.at
            %result = call i32 %code({parameters})
            ret i32 %result
        }}
    """
