"""Many games, stepped together in one call of machine code."""

import copy
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self, Unpack

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from simulator.envs.opponents import Opponents
from simulator.envs.rows import ALL_SEATS, FORFEIT, NO_DECISIONS, ROTATING_SEAT, StateRows, row_stepper
from simulator.envs.spaces import EnvironmentSeed, GameOptions, initial_state, space_sizes, upper_bounds_of
from simulator.envs.states import GameState, Spec
from simulator.envs.stepping import with_compiled_rules
from simulator.errors import BadInput
from simulator.games.registry import find_game
from simulator.games.specs import read_specs
from simulator.games.table_config import usual_players
from simulator.inputs.options import BY, Whole, read_seed
from simulator.inputs.text import as_list
from simulator.kernel.chance import key_of
from simulator.kernel.hooks import HookFailed
from simulator.kernel.match import A_HOOK, UNDEALT
from simulator.kernel.states import copy_game, snapshot

SIZE = Whole(low=1, high=16_384, default=None)


class Batch(NamedTuple):
    """The result of a step, with a row for each game. A game that ends is at once replaced by the next.

    Attributes:
        seats: The seat that is to act.
        observations: What that seat knows.
        masks: Its legal actions.
        rewards: Each seat's reward for the game that ended, or 0 unless `done`.
        done: Whether the step ended a game. The first three arrays then describe the next one.
    """

    seats: ndarray
    observations: ndarray
    masks: ndarray
    rewards: ndarray
    done: ndarray


def vector_env(
    game: str,
    size: int,
    *,
    by: str = "win",
    opponents: Spec | Sequence[Spec] | None = None,
    seat: int | str | None = None,
    **table: Unpack[GameOptions],
) -> "VectorEnvironment":
    """Return an environment that steps many games together. docs/reference/environments.md describes it.

    Args:
        game: The game's name, or its file.
        size: The number of games, at most 16,384.
        by: The reward at the end of a game: the seat's share of the "win", or minus its share of the "loss".
        opponents: SPECs or strategies for the seats after yours. The last one takes the seats that are left.
            Default: none, and every seat is yours.
        seat: Your seat among the opponents, or "rotate" to move on by one with each deal. Default: 0.
        **table: `players`, `decks`, `rules`, `preset` and `strategies`, as `new_game` takes them.
    """
    return VectorEnvironment(game, size, by, as_list(opponents), seat, table)


class VectorEnvironment:
    """Games that are stepped together. Row `i`, from 0, plays the deals `i + 1`, `i + 1 + size` and so on.

    Attributes:
        size: The number of games.
        players: The number of seats in each.
        observation_size: The length of an observation.
        observation_high: The upper bound of each of its values.
        actions: The number of actions.
        seed: The seed of the deals, or None before the first `reset`.
        truncated: Which games the last step ended at the limit on length.
    """

    deals_at_once = True  # if not, a game that has ended stays, and the row's next step only deals

    def __init__(
        self, game: str, size: object, by: str, opponents: Sequence[object], seat: object, table: GameOptions
    ) -> None:
        self.size, self._by_loss = int(SIZE.read("size", size)), BY.read("by", by) == "loss"
        given = read_specs(find_game(game), opponents, Path(), {})
        if given and table.get("players") is None:
            table = table | {"players": usual_players(find_game(game), 1 + len(given))}
        if given and len(as_list(table.get("strategies"))) > 1:
            raise BadInput("With opponents, `strategies` gives only your own traits. Give theirs in their SPECs.")
        self._first = first = initial_state(game, table, ["opponents", "seat"])
        self.players, self._learner = first.players, _read_seat(seat, first, bool(given))
        self.observation_size, self.actions = space_sizes(first)
        self.observation_high = upper_bounds_of(first)
        self.truncated = np.zeros(self.size, np.bool_)
        self._done = np.zeros(self.size, np.bool_)
        self._final_rows = np.zeros((self.size, self.observation_size), np.float32)  # stale, except where `_done`
        self._mask_starts = np.arange(self.size) * self.actions
        self.seed: int | None = None
        self._reset_seed = EnvironmentSeed()
        self._deals = np.zeros(self.size, np.int64)
        self._masks: ndarray | None = None
        self._rows = StateRows(first.record, self.size)
        self._opponents = Opponents(first, given, self._rows) if given else None
        config = self._opponents.config if self._opponents else with_compiled_rules(first.game, first.config)
        self._rows.install_hooks(first.game, config)
        self._backup = snapshot(first.record)

    @property
    def deals(self) -> ndarray:
        """The deal that each row is playing, as `new_game` and `replay` count them."""
        return self._deals.copy()

    @functools.cached_property
    def final_observations(self) -> ndarray:
        """Where the last step ended a game, what the seat that acted saw at the end. Elsewhere 0."""
        observations = np.zeros_like(self._final_rows)
        observations[self._done] = self._final_rows[self._done]
        return observations

    def reset(self, seed: int | None = None) -> Batch:
        """Deal a game in each row, and return the first batch.

        A `seed` starts that seed's deals. By default each row goes on to its next deal, or at first a seed is drawn.
        """
        if seed is not None or self._reset_seed.value is None:
            self.seed = read_seed(seed)
            self._reset_seed, self._key = EnvironmentSeed(self.seed, was_drawn=seed is None), key_of(self.seed)
            self._deals[:] = np.arange(1, self.size + 1) - self.size
        for state in self._rows:
            state.match.decision = UNDEALT
        return self._step(np.zeros(self.size, np.int64))

    def step(self, actions: ArrayLike) -> Batch:
        """Take one of the `actions` in each game, and return the next batch.

        If any is illegal, BadInput is raised and no game changes.
        """
        numbers, is_legal = self._read_actions(actions)
        if not is_legal.all():
            row = int(is_legal.argmin())
            raise BadInput(f"The action {numbers[row]} is illegal in row {row}. Legal are: {self._legal_actions(row)}.")
        return self._step(numbers.astype(np.int64))

    def __copy__(self) -> Self:
        """Return an independent copy, since two that shared their games would each spoil the other's."""
        return copy.deepcopy(self)

    def _read_actions(self, actions: ArrayLike) -> tuple[ndarray, ndarray]:
        """Return the actions as an array, and whether each is legal."""
        if self._masks is None:
            raise BadInput("No game is under way. Call `reset`.")
        numbers = np.asarray(actions)
        if numbers.shape != (self.size,) or numbers.dtype.kind not in "iu":
            raise BadInput(f"step takes {self.size} whole numbers, not {numbers.dtype} of shape {numbers.shape}.")
        is_allowed = self._masks.take(self._mask_starts + numbers.astype(np.int64), mode="clip")
        return numbers, is_allowed & (numbers.astype(np.uint64) < self.actions)

    def _legal_actions(self, row: int) -> list[int]:
        assert self._masks is not None
        return np.flatnonzero(self._masks[row]).tolist()

    def _step(self, actions: ndarray) -> Batch:
        batch = Batch(
            np.zeros(self.size, np.int64),
            np.empty((self.size, self.observation_size), np.float32),  # each row is cleared just before it is written
            np.zeros((self.size, self.actions), np.bool_),
            np.zeros((self.size, self.players), np.float32),
            np.zeros(self.size, np.bool_),
        )
        self.truncated, self._done, self._masks = np.zeros(self.size, np.bool_), batch.done, None
        vars(self).pop("final_observations", None)
        rows, opponents, stepper = self._rows, self._opponents, row_stepper(self._first.game)
        settings = self._key, int(self._by_loss), self._learner, int(self.deals_at_once)
        arrays = rows.working_set, self._deals, actions, *batch, self.truncated, self._final_rows

        backup = opponents.backup if opponents else self._backup

        def step_rows(first: int, end: int) -> int:
            try:
                reached = stepper(backup, (rows.address, rows.stride, first, end), settings, arrays)
            except HookFailed:
                reached = next(row for row in range(first, end) if rows[row].match.at_fault == A_HOOK)
                if not any(rows[reached].match.hook_code.addresses):  # it has failed as plain Python
                    raise
            if reached == NO_DECISIONS:
                raise BadInput("At this table, games end before you have a decision to make.")
            return reached

        def step_again(row: int) -> bool:
            batch.rewards[row] = 0
            return step_rows(row, row + 1) > row

        row = step_rows(0, self.size)
        while row < self.size:
            with rows.hooks_in_python(row):
                if is_hooks_fault := rows[row].match.at_fault == A_HOOK:
                    copy_game(rows[row], backup)
                if not (is_hooks_fault and step_again(row)) and opponents:
                    opponents.step_again(row, step_again)
            row = step_rows(row + 1, self.size)
        self._masks, self._done = batch.masks.copy(), batch.done.copy()  # the caller may change the batch
        return batch


class EpisodicEnvironment(VectorEnvironment):
    """A vector environment by Gymnasium's rules: an illegal action gives a game up, and dealing takes a step."""

    deals_at_once = False

    def step_or_forfeit(self, actions: ArrayLike) -> tuple[Batch, dict[int, str]]:
        """Take the `actions`, and return the next batch and, by row, what was wrong with each illegal one.

        A row whose game has ended shows its final observation, and allows any action, which it will ignore.
        """
        numbers, is_legal = self._read_actions(actions)
        reasons = {
            row: f"The action {numbers[row]} is illegal. Legal were: {self._legal_actions(row)}."
            for row in np.flatnonzero(~is_legal).tolist()
            if self._rows[row].match.decision >= 0
        }
        batch = self._step(np.where(is_legal, numbers.astype(np.int64), FORFEIT))
        batch.observations[batch.done], batch.masks[batch.done] = self._final_rows[batch.done], True
        return batch, reasons

    def describe(self, row: int) -> str:
        """Return a row's game in words, with every card showing."""
        return self._first.game.describe(self._rows[row])


def _read_seat(seat: object, first: GameState, has_opponents: bool) -> int:
    """Return the learner's seat, ROTATING_SEAT or ALL_SEATS."""
    if not has_opponents:
        if seat is not None:
            raise BadInput("Without `opponents` every seat is yours, so leave out `seat`.")
        return ALL_SEATS
    if isinstance(seat, str) and seat == "rotate":
        return ROTATING_SEAT
    return int(
        Whole(low=0, high=first.players - 1, default=0).read("seat, if not 'rotate',", 0 if seat is None else seat)
    )
