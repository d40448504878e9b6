"""Specialised code: the driver, the engine, the listener, the strategies and the hooks as one function for a table.

It comes from the same IR as the general code, so it plays the same games.
"""

import ctypes
import functools
import hashlib
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simulator.execution.driver import play_deals
from simulator.games.game import Game, TableConfig, new_state
from simulator.jit.cache import Sources, digest_of, is_stored
from simulator.jit.compiling import Routine
from simulator.jit.linking import Linked, Linker, Switch
from simulator.jit.marks import may_need_history, may_need_inference
from simulator.jit.records import offset_of
from simulator.jit.structs import field_classes
from simulator.kernel.bits import each as each_of
from simulator.kernel.hooks import HookCall
from simulator.kernel.match import MAX_ENTRANTS, MAX_HOOKS, Agent, Match, Seat

_MOST_LINES = 5_000  # of IR: a larger strategy takes seconds to optimise again, and its call costs next to nothing
_SOURCES = Sources("execution/specialising.py")  # `link` decides what goes into the code

_lock = threading.Lock()


@dataclass(frozen=True)
class Specialisation:
    """All that specialised code depends on. The seed and the entrants' parameters and traits are not among it.

    Attributes:
        image: The bytes of a state with the rules in it, from which the linker reads constants.
        routines: By decision, the place of each entrant that makes it, with its routine or None for plain Python.
        hooks: The position and the routine of each hook that is compiled.
        varies: A bit for each byte of the image that is not to become a constant, or nothing if all are.
    """

    game: Game
    image: bytes
    has_listener: bool
    routines: tuple[tuple[tuple[int, Routine | None], ...], ...]
    hooks: tuple[tuple[int, Routine], ...] = ()
    varies: bytes = b""

    def for_any_lineup(self, varies: bytes) -> "Specialisation":
        """Return the specialisation that calls every strategy by its address, and in which these bytes vary."""
        return replace(self, routines=((),) * len(self.routines), varies=varies)

    @property
    def common(self) -> "Specialisation":
        """What the tables that share its code have in common.

        The bytes that vary are zeros, and the last entrant fills every further place, as it does at a larger table.
        """
        if not self.varies:
            return self
        last = max((place for each in self.routines for place, _ in each), default=0)
        further = range(last + 1, MAX_ENTRANTS)
        routines = tuple(
            (*each, *((place, each[-1][1]) for place in further)) if each and each[-1][0] == last else each
            for each in self.routines
        )
        image = np.frombuffer(self.image, np.uint8) * (1 - self.varying_bytes)
        return replace(self, image=image.tobytes(), routines=routines)

    @property
    def varying_bytes(self) -> np.ndarray:
        """For each byte of the image, 1 if it varies and otherwise 0."""
        return np.unpackbits(np.frombuffer(self.varies, np.uint8), count=len(self.image))

    @property
    def hot_offsets(self) -> Sequence[int]:
        """Where in the state the fields lie that are to stay in registers."""
        steps = self.game.steps
        return [offset_of(steps.state, path) for path in steps.hot_fields] if steps else []

    @property
    def digest(self) -> str:
        """The key of its machine code in the cache."""
        common = self.common
        code = [[(place, routine and routine.digest) for place, routine in each] for each in common.routines]
        parts = [play_deals(), self.game.engine_code, *([self.game.listener_code] if self.has_listener else [])]
        parts += [routine for _, routine in self.hooks]
        image = hashlib.blake2b(common.image + self.varies).hexdigest()
        return digest_of([each.digest for each in parts], image, code, self.hot_offsets, _SOURCES.digest)


def specialisation_of(
    game: Game,
    config: TableConfig,
    match: Match,
    by_address: Mapping[int, Routine],
    hooks: Mapping[int, Routine] | None = None,
) -> Specialisation:
    """Return the specialisation for the entrants and listener of `match`, whose routines `by_address` holds.

    `hooks` holds the routine of each hook, by its position.
    """
    image = new_state(game, config)
    for name in ("is_counted", "is_observed", "memory_row", "hook_code"):
        setattr(image.match, name, getattr(match, name))
    image.match.listener, image.match.hook_code.addresses[:] = bool(match.listener), [0] * MAX_HOOKS
    readers = _readers(match, by_address, hooks or {})
    if None not in readers:  # plain Python may read anything
        compiled = list(filter(None, readers))
        image.match.skips_inference = not any(map(may_need_inference, compiled))
        image.match.skips_history = not (match.custom.files or any(map(may_need_history, compiled)))
    routines = tuple(
        tuple(
            (place, by_address.get(code))
            for place, each in enumerate(match.entrants)
            if (code := each.agent.code[slot])
        )
        for slot in range(len(game.decisions))
    )
    return Specialisation(game, bytes(image), bool(match.listener), routines, tuple((hooks or {}).items()))


def _readers(match: Match, by_address: Mapping[int, Routine], hooks: Mapping[int, Routine]) -> list[Routine | None]:
    """Return the routine of each strategy, observer and hook at a table, or None where that is plain Python."""
    addresses = {address for each in match.entrants for address in (*each.agent.code, each.agent.observer) if address}
    return [*map(by_address.get, addresses), *map(hooks.get, each_of(match.custom.hooks))]


def bytes_that_vary(game: Game, configs: Sequence[TableConfig]) -> bytes:
    """Return a bit for each byte of the state, which is set where the images of these tables may differ."""
    first = np.frombuffer(new_state(game, configs[0]), np.uint8)
    differs = np.zeros(len(first), np.bool_)
    for config in configs[1:]:
        differs |= np.frombuffer(new_state(game, config), np.uint8) != first
    if configs[0].custom:  # the tabulated answers of its hooks depend on the rules
        differs[Match.hook_code.offset : Match.hook_code.offset + Match.hook_code.size] = True
    return np.packbits(differs).tobytes()


def is_cached(specialisation: Specialisation) -> bool:
    """Return whether the specialised code is there without linking."""
    return is_stored(specialisation.digest)


def specialised(specialisation: Specialisation) -> Linked:
    """Return the specialised `play_deals`, from the cache if it is there."""
    with _lock:  # threads that want the same code wait for the first
        return _linked(specialisation)


@functools.lru_cache(maxsize=32)
def _linked(specialisation: Specialisation) -> Linked:
    own_image = specialisation.image if specialisation.varies else b""
    return Linked(specialisation.digest, lambda: _object_code(specialisation.common), own_image)


@functools.lru_cache(maxsize=4)  # so that tables share their code even where no cache can be written
def _object_code(specialisation: Specialisation) -> bytes:
    return link(specialisation)[1]


def link(specialisation: Specialisation) -> tuple[Linker, bytes]:
    """Link the specialised `play_deals`. Return the linker, which holds its IR, and the object code."""
    game, linker = specialisation.game, Linker(play_deals())
    parts = {"engine": (game.engine_code, 0)}
    if specialisation.has_listener:
        parts["listener"] = game.listener_code, 4
    for name, (part, integer_arguments) in parts.items():
        if linker.add(part, name):
            linker.bind(offset_of(Match, f"linked.{name}"), name, integer_arguments)
    for place, hook in specialisation.hooks:
        if linker.add(hook, name := f"hook_{place}", _MOST_LINES):
            offset = offset_of(Match, "linked.hooks") + 8 * place
            linker.bind(offset, name, len(field_classes(HookCall)) - 1)
    for slot, (decision, routines) in enumerate(zip(game.decisions, specialisation.routines, strict=True)):
        places_by_routine: dict[Any, list[int]] = defaultdict(list)
        for place, routine in routines:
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
            integer_arguments = len(field_classes(decision.view)) - 1
            linker.bind_switch(offset_of(Match, "linked.code") + 8 * slot, by_entrant, integer_arguments)
    if specialisation.varies:
        linker.leave_variable(specialisation.varying_bytes.tobytes())
    return linker, linker.finish(specialisation.image, specialisation.hot_offsets)
