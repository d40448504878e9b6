"""`simulator.env`, in a module that can be imported without PettingZoo."""

from typing import TYPE_CHECKING, Unpack

from simulator.envs.spaces import BY, GameOptions, initial_state

if TYPE_CHECKING:
    from simulator.envs.aec import Environment


def env(game: str, *, by: str = "win", render_mode: str | None = None, **table: Unpack[GameOptions]) -> "Environment":
    """Return a PettingZoo AEC environment with action masks. docs/reference/environments.md describes it.

    Args:
        game: The game's name.
        by: The reward at the end of a game: the seat's share of the "win", or minus its share of the "loss".
        render_mode: "human" prints the game after each step. With "ansi" or None, `render` returns the text.
        **table: `players`, `decks`, `rules`, `preset` and `strategies`, as `new_game` takes them.
    """
    from simulator.envs.aec import RENDER_MODE, Environment

    mode = None if render_mode is None else str(RENDER_MODE.read("render_mode", render_mode))
    return Environment(initial_state(game, table), str(BY.read("by", by)), mode)
