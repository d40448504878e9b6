"""A game as a PettingZoo environment, in which the seats take turns to act."""

import copy
import numbers
from typing import Any, Self

import numpy as np

from simulator.envs.spaces import EnvironmentSeed, encode, encoding_of, space_sizes, upper_bounds_of, write_rewards
from simulator.envs.states import GameState
from simulator.errors import BadInput, quoted
from simulator.inputs.options import Choice

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
except ImportError:
    raise BadInput('simulator.env needs PettingZoo. In a clone of cardsim, run: pip install ".[rl]"') from None

RENDER_MODE = Choice(words={"ansi": 0, "human": 1}, default=None)


class Environment(AECEnv):
    """One game, whose agents `player_0`, `player_1` and so on are its seats. `simulator.env` makes one.

    Attributes:
        game_state: The game in progress, as `new_game` gives it.
    """

    def __init__(self, first: GameState, by: str, render_mode: str | None) -> None:
        self.game_state, self.render_mode, self._by = first, render_mode, by
        self.metadata = {
            "name": f"{first.game.name}_v{first.game.engine}",
            "render_modes": list(RENDER_MODE.words),
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(first.players)]
        self.agents: list[str] = []
        self._sizes = _, actions = space_sizes(first)
        self._seed = EnvironmentSeed()
        self._deal = 0
        high = upper_bounds_of(first)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(np.zeros_like(high), high, dtype=np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        """Return the space of the `agent`'s `observation` and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        """Return the space of the `agent`'s actions, legal or not."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a game.

        Args:
            seed: Starts this seed's deals. By default the next deal of the last seed is played, or a seed is drawn.
            options: May give the number of the deal, as in `{"deal": 7}`.
        """
        current = self._seed.value if seed is None else None
        deal = (options or {}).get("deal", 1 if current is None else self._deal + 1)
        self.game_state = self.game_state.dealt_again(seed if current is None else current, deal)
        self._deal = int(deal)
        if current is None:
            self._seed = EnvironmentSeed(self.game_state.seed, was_drawn=seed is None)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[0]
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._update_agents()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        """Return the `agent`'s `observation` and `action_mask`. The mask is all 0 unless it is to act."""
        row, mask = encode(self.game_state, self.possible_agents.index(agent), self._sizes)
        return {"observation": row, "action_mask": mask.astype(np.int8)}

    def step(self, action: int | np.integer | np.ndarray | None) -> None:
        """Take an `action` for the selected agent, which is None once the game is over.

        An illegal action raises BadInput, and changes nothing.
        """
        if not self.agents:
            raise BadInput("No game is under way. Call `reset`.")
        if self.game_state.is_over:
            self._was_dead_step(action)
            return
        number, legal = np.asarray(action)[()], self._legal_actions()
        if not isinstance(number, numbers.Integral) or number not in legal:
            raise BadInput(f"{self.agent_selection} cannot take the action {quoted(action)}. Legal are: {legal}.")
        self.game_state.apply(self._move_of(int(number)))
        self._update_agents()

    def action_of(self, move: Any) -> int:
        """Return the action for a `move` that is legal now, such as `game_state.ask("saver")`."""
        for action in self._legal_actions():
            if self._move_of(action) == move:
                return action
        raise BadInput(f"{quoted(move)} is not a legal move now.")

    def render(self) -> str | None:
        """Return the game in words, with every card showing. In the mode "human", print it instead."""
        if self.render_mode == "human":
            print(self.game_state)
            return None
        return str(self.game_state)

    def close(self) -> None:
        """Do nothing, since the environment holds no resources."""

    def __copy__(self) -> Self:
        """Return an independent copy, since two that shared a game would each spoil the other's."""
        return copy.deepcopy(self)

    def _legal_actions(self) -> list[int]:
        return np.flatnonzero(self.observe(self.agent_selection)["action_mask"]).tolist()

    def _move_of(self, action: int) -> Any:
        return encoding_of(self.game_state.game).move_of[str(self.game_state.decision)](action)

    def _update_agents(self) -> None:
        """Set the rewards, terminations, truncations and selected agent from the game's state."""
        state = self.game_state
        rewards = np.zeros(state.players)
        if state.is_over:
            write_rewards(state.record.match, self._by == "loss", rewards)
        self.rewards = dict(zip(self.agents, rewards.tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, state.length is not None)
        self.truncations = dict.fromkeys(self.agents, state.is_over and state.length is None)
        self._accumulate_rewards()
        if state.seat is not None:
            self.agent_selection = self.agents[state.seat]
        if self.render_mode == "human":
            self.render()
