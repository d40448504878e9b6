"""One seat of a game as a Gymnasium environment, and as a vector of them. `simulator.gym_env` makes both."""

import copy
from typing import Any, Self

import numpy as np
from numpy import ndarray

from simulator.envs.vector import Batch, EpisodicEnvironment
from simulator.errors import BadInput, quoted
from simulator.inputs.options import Choice

try:
    from gymnasium import Env, spaces, vector
    from gymnasium.envs.registration import EnvSpec
except ImportError:
    raise BadInput('simulator.gym_env needs Gymnasium. In a clone of cardsim, run: pip install ".[rl]"') from None

RENDER_MODE = Choice(words={"ansi": 0}, default=None)

Info = dict[str, Any]


class _Episodes:
    """What both environments share: their games, and the batch that those last gave."""

    def __init__(self, games: EpisodicEnvironment) -> None:
        self._games = games
        self._last: Batch | None = None

    @property
    def _batch(self) -> Batch:
        if self._last is None:
            raise BadInput("No game is under way. Call `reset`.")
        return self._last

    def _spaces(self) -> tuple[spaces.Box, spaces.Discrete]:
        """Return the spaces of one game's observations and actions."""
        high = self._games.observation_high
        return spaces.Box(np.zeros_like(high), high, dtype=np.float32), spaces.Discrete(self._games.actions)

    def _infos(self) -> Info:
        batch = self._batch
        return {"action_mask": batch.masks.astype(np.int8), "seat": batch.seats.copy(), "deal": self._games.deals}

    def _take(self, actions: Any) -> tuple[tuple[ndarray, ndarray, ndarray, ndarray], dict[int, str]]:
        """Step, and return the observations, rewards, terminations and truncations, and why any action was illegal."""
        batch, reasons = self._games.step_or_forfeit(actions)
        self._last, truncated = batch, self._games.truncated
        rewards = batch.rewards[np.arange(self._games.size), batch.seats].astype(np.float64)
        return (batch.observations, rewards, batch.done & ~truncated, truncated), reasons

    def __copy__(self) -> Self:
        """Return an independent copy, since two that shared their games would each spoil the other's."""
        return copy.deepcopy(self)


class GymEnvironment(_Episodes, Env[ndarray, np.int64]):
    """One seat against its opponents. An episode is one game."""

    metadata = {"render_modes": list(RENDER_MODE.words), "render_fps": 1}

    def __init__(self, games: EpisodicEnvironment, render_mode: str | None, arguments: dict[str, Any]) -> None:
        super().__init__(games)
        self.observation_space, self.action_space = self._spaces()
        self.render_mode = render_mode
        self.spec = EnvSpec("cardsim/Seat-v1", "simulator:gym_env", kwargs=arguments | {"render_mode": render_mode})

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[ndarray, Info]:
        """Deal a game, and return the first observation and the `info`.

        Args:
            seed: Starts this seed's deals. By default the next deal of the last seed is played, or a seed is drawn.
            options: Not used.
        """
        self._last = self._games.reset(seed)
        super().reset(seed=None if seed is None else self._games.seed)
        return self._batch.observations[0], self._info()

    def step(self, action: Any) -> tuple[ndarray, float, bool, bool, Info]:
        """Take an `action`, and return the observation, the reward, `terminated`, `truncated` and the `info`.

        An illegal action ends the episode as a loss, and `info["illegal_action"]` says why.
        """
        if self._batch.done[0]:
            raise BadInput("The episode is over. Call `reset`.")
        if np.size(action) != 1 or np.asarray(action).dtype.kind not in "iu":
            raise BadInput(f"step takes one whole number, not {quoted(action)}.")
        (observations, rewards, terminated, truncated), reasons = self._take(np.reshape(action, 1))
        info = self._info() | ({"illegal_action": reasons[0]} if reasons else {})
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> ndarray:
        """Return whether each action is legal."""
        return self._batch.masks[0].copy()

    def render(self) -> Any:
        """Return the game in words, with every card showing."""
        self._batch  # noqa: B018 - raises if there is no game
        return self._games.describe(0)

    def _info(self) -> Info:
        return {key: values[0] if values.ndim > 1 else int(values[0]) for key, values in self._infos().items()}


class GymVectorEnvironment(_Episodes, vector.VectorEnv[ndarray, ndarray, ndarray]):
    """Many such seats, stepped together. After an episode ends, its row's next step ignores the action, and deals."""

    metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}

    def __init__(self, games: EpisodicEnvironment) -> None:
        super().__init__(games)
        self.num_envs = games.size
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = vector.utils.batch_space(self.single_observation_space, games.size)
        self.action_space = vector.utils.batch_space(self.single_action_space, games.size)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[ndarray, Info]:
        """Deal a game in each row, and return the first observations and the `info`.

        Args:
            seed: One seed for all rows, as for `vector_env`.
            options: Not used. A `reset_mask` is refused, since rows reset themselves.
        """
        if options and "reset_mask" in options:
            raise BadInput("This environment takes no reset_mask: a row whose episode has ended resets itself.")
        self._last = self._games.reset(seed)
        super().reset(seed=None if seed is None else self._games.seed)
        return self._batch.observations, self._info({})

    def step(self, actions: Any) -> tuple[ndarray, ndarray, ndarray, ndarray, Info]:
        """Take the `actions`, and return the observations, rewards, terminations, truncations and the `info`."""
        arrays, reasons = self._take(actions)
        return *arrays, self._info(reasons)

    def action_masks(self) -> ndarray:
        """Return, for each row, whether each action is legal."""
        return self._batch.masks.copy()

    def _info(self, reasons: dict[int, str]) -> Info:
        """Return the `info`, in which, as Gymnasium has it, `_KEY` says which rows have a value for `KEY`."""
        info = self._infos()
        info |= {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}
        for row, reason in reasons.items():
            info = self._add_info(info, {"illegal_action": reason}, row)
        return info
