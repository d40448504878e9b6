"""The way in to the PettingZoo environment. It can be imported without the extra `rl`."""

from typing import TYPE_CHECKING, Unpack

from simulator.envs.spaces import BY, GameOptions, first_state

if TYPE_CHECKING:
    from simulator.envs.aec import Environment


def env(game: str, *, by: str = "win", render_mode: str | None = None, **table: Unpack[GameOptions]) -> "Environment":
    """A PettingZoo AEC environment with action masks. docs/reference/environments.md describes it."""
    from simulator.envs.aec import RENDER_MODE, Environment

    mode = None if render_mode is None else str(RENDER_MODE.read("render_mode", render_mode))
    return Environment(first_state(game, table), str(BY.read("by", by)), mode)
