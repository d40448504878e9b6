"""A game's encoding for reinforcement learning: each view as a row of floats, and each move as an action number."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simulator.errors import BadInput
from simulator.games.steps import Step, Steps
from simulator.jit.compiling import compiled_with_arrays
from simulator.jit.records import store_words
from simulator.kernel.bits import index

LARGEST_VALUE = 2**24  # the limit of an observation's values: a float32 holds every whole number up to here


class Encoding:
    """A game's observations and action numbers. The functions given are compiled, except for `upper_bounds`.

    Args:
        steps: The game's state machine.
        sizes: Takes a view, and returns an observation's length and the number of actions. Both are fixed at a table.
        observe: By decision name, a function that writes a view's observation into a row of zeros. The first decision's
            also serves a seat that is not deciding. No value may be below 0.
        move_of: By decision name, a function from an action to its answer. Another decision's action must give an
            illegal answer.
        mask: By decision name, a function that takes a view and sets the flags of its legal actions. Without one, every
            action is tried with `is_legal`.
        upper_bounds: Takes a state, and returns the most that each value of an observation can be in any deal at its
            table. Without it, every bound is LARGEST_VALUE.

    Attributes:
        observation: Takes a view, and returns its observation. Strategies may call it.
        action_mask: Takes a view, and returns whether each action is legal. Strategies may call it.
        write_observation: Takes a state, a seat and a row of zeros, and writes the seat's observation there.
        write_mask: Takes a state, a seat and a row of False, and sets the seat's legal actions there.
        store_move: Takes a state, a decision's index and an action, and stores the move in `match.answer`.
    """

    def __init__(
        self,
        steps: Steps,
        *,
        sizes: Callable[[Any], tuple[int, int]],
        observe: Mapping[str, Callable[[Any, np.ndarray], None]],
        move_of: Mapping[str, Callable[[int], Any]],
        mask: Mapping[str, Callable[[Any, np.ndarray], None]] | None = None,
        upper_bounds: Callable[[Any], Sequence[float] | np.ndarray] | None = None,
    ) -> None:
        names = [step.name for step in steps.decisions]
        if not set(names) == set(observe) == set(move_of):
            raise BadInput(f"An Encoding needs observe and move_of for each decision: {', '.join(names)}.")
        self.steps, self.sizes, self.observe, self.move_of = steps, sizes, observe, move_of
        self._mask, self.upper_bounds = mask or {}, upper_bounds
        self.store_move = steps.by_decision(self._make_store)
        self.write_observation, self.write_mask = self._make_writers()
        self.observation, self.action_mask = self._make_view_functions()

    def _make_store(self, place: int, step: Step) -> Callable[..., int]:
        move_of = self.move_of[step.name]

        def store_move(state: Any, action: int) -> int:
            """Store an action's move in `match.answer`, and return its number of fields."""
            return store_words(state.match.answer, move_of(action))

        return store_move

    def _make_observe(self, place: int, step: Step) -> Callable[..., None]:
        look, observe = step.look, self.observe[step.name]

        def observe_decider(state: Any, row: np.ndarray) -> None:
            observe(look(state), row)

        return observe_decider

    def _make_mask(self, place: int, step: Step) -> Callable[..., None]:
        look, is_legal, move_of = step.look, step.is_legal, self.move_of[step.name]
        own_mask = self._mask.get(step.name)

        def mask_decider(state: Any, mask: np.ndarray) -> None:
            view = look(state)
            for action in range(len(mask)):
                mask[index(action)] = is_legal(view, move_of(index(action)))

        def mask_directly(state: Any, mask: np.ndarray) -> None:
            own_mask(look(state), mask)  # type: ignore[misc]

        return mask_directly if own_mask else mask_decider

    def _make_writers(self) -> tuple[Callable[..., None], Callable[..., None]]:
        steps = self.steps
        observe_decider, mask_decider = steps.by_decision(self._make_observe), steps.by_decision(self._make_mask)
        observe, onlook = self.observe[steps.decisions[0].name], steps.onlook

        def write_observation(state: Any, seat: int, row: np.ndarray) -> None:
            if state.match.decision >= 0 and seat == state.match.seat:
                observe_decider(state, state.match.decision, row)
            else:
                observe(onlook(state, seat), row)

        def write_mask(state: Any, seat: int, mask: np.ndarray) -> None:
            if state.match.decision >= 0 and seat == state.match.seat:
                mask_decider(state, state.match.decision, mask)

        return steps.compiled(write_observation), steps.compiled(write_mask)

    def _make_view_functions(self) -> tuple[Callable[[Any], np.ndarray], Callable[[Any], np.ndarray]]:
        sizes, write_observation, write_mask = self.sizes, self.write_observation, self.write_mask

        def observation(view: Any) -> np.ndarray:
            """Return the observation that an environment would give the seat of `view`."""
            row = np.zeros(sizes(view)[0], np.float32)
            write_observation(view._state, view.seat, row)
            return row

        def action_mask(view: Any) -> np.ndarray:
            """Return, for each action, whether it is legal in `view`."""
            mask = np.zeros(sizes(view)[1], np.bool_)
            write_mask(view._state, view.seat, mask)
            return mask

        for function in (observation, action_mask):  # Numba names its code after the function
            function.__qualname__ = f"{write_mask.__qualname__}_{function.__name__}"
        return compiled_with_arrays(observation), compiled_with_arrays(action_mask)
