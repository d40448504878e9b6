"""A game in numbers, for learning: each view as a row of floats, and each move as an action's number."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from simulator.errors import BadInput
from simulator.games.steps import Step, Steps
from simulator.jit.compiling import compiled_with_arrays
from simulator.jit.records import store_words
from simulator.kernel.bits import index

LARGEST_VALUE = 2**24  # in an observation. A float32 holds every whole number up to here.


class Encoding:
    """A game's compiled functions for its environments, and the generic ones that are made from them.

    `sizes(view)` gives the length of an observation and the number of actions, which are fixed at a table. The others
    go by the decision's name. `observe(view, row)` writes into a row of zeros, and the first decision's also serves a
    seat that is only looking on. `move_of(action)` gives an answer, an illegal one for another decision's action.
    `mask(view, flags)`, where it is given, sets the legal actions' flags more quickly than trying each would.
    `upper_bounds(state)`, in plain Python, gives the most that each value of an observation can be at the state's
    table, in any deal. Without it, every bound is LARGEST_VALUE. No value is below 0.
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
        self.store_move = steps.by_decision(self._storing)
        self.write_observation, self.write_mask = self._writers()
        self.observation, self.action_mask = self._for_strategies()

    def _storing(self, place: int, step: Step) -> Callable[..., int]:
        move_of = self.move_of[step.name]

        def store_move(state: Any, action: int) -> int:
            """Leave an action's move in `match.answer`, and give its number of words."""
            return store_words(state.match.answer, move_of(action))

        return store_move

    def _observing(self, place: int, step: Step) -> Callable[..., None]:
        look, observe = step.look, self.observe[step.name]

        def observe_decider(state: Any, row: np.ndarray) -> None:
            observe(look(state), row)

        return observe_decider

    def _masking(self, place: int, step: Step) -> Callable[..., None]:
        look, is_legal, move_of = step.look, step.is_legal, self.move_of[step.name]
        own_mask = self._mask.get(step.name)

        def mask_decider(state: Any, mask: np.ndarray) -> None:
            view = look(state)
            for action in range(len(mask)):
                mask[index(action)] = is_legal(view, move_of(index(action)))

        def mask_directly(state: Any, mask: np.ndarray) -> None:
            own_mask(look(state), mask)  # type: ignore[misc]

        return mask_directly if own_mask else mask_decider

    def _writers(self) -> tuple[Callable[..., None], Callable[..., None]]:
        steps = self.steps
        observe_decider, mask_decider = steps.by_decision(self._observing), steps.by_decision(self._masking)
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

    def _for_strategies(self) -> tuple[Callable[[Any], np.ndarray], Callable[[Any], np.ndarray]]:
        sizes, write_observation, write_mask = self.sizes, self.write_observation, self.write_mask

        def observation(view: Any) -> np.ndarray:
            """What an environment shows this seat."""
            row = np.zeros(sizes(view)[0], np.float32)
            write_observation(view._state, view.seat, row)
            return row

        def action_mask(view: Any) -> np.ndarray:
            """For each action, whether it is legal."""
            mask = np.zeros(sizes(view)[1], np.bool_)
            write_mask(view._state, view.seat, mask)
            return mask

        for function in (observation, action_mask):  # Numba names its code after the function
            function.__qualname__ = f"{write_mask.__qualname__}_{function.__name__}"
        return compiled_with_arrays(observation), compiled_with_arrays(action_mask)
