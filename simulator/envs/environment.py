"""`simulator.env` and `simulator.gym_env`, in a module that can be imported without PettingZoo and Gymnasium."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from simulator.envs.spaces import GameOptions, initial_state
from simulator.envs.states import Spec
from simulator.envs.vector import EpisodicEnvironment
from simulator.errors import BadInput
from simulator.games.registry import find_game
from simulator.games.table_config import usual_players
from simulator.inputs.options import BY
from simulator.inputs.text import as_list

if TYPE_CHECKING:
    from simulator.envs.aec import Environment
    from simulator.envs.gym import GymEnvironment, GymVectorEnvironment


def env(game: str, *, by: str = "win", render_mode: str | None = None, **table: Unpack[GameOptions]) -> "Environment":
    """Return a PettingZoo AEC environment with action masks. docs/reference/environments.md describes it.

    Args:
        game: The game's name, or its file.
        by: The reward at the end of a game: the seat's share of the "win", or minus its share of the "loss".
        render_mode: "human" prints the game after each step. With "ansi" or None, `render` returns the text.
        **table: `players`, `decks`, `rules`, `preset` and `strategies`, as `new_game` takes them.
    """
    from simulator.envs.aec import RENDER_MODE, Environment

    mode = None if render_mode is None else str(RENDER_MODE.read("render_mode", render_mode))
    return Environment(initial_state(game, table), str(BY.read("by", by)), mode)


def gym_env(
    game: str,
    opponents: Spec | Sequence[Spec] | None = None,
    *,
    size: int | None = None,
    by: str = "win",
    seat: int | str | None = None,
    render_mode: str | None = None,
    **table: Unpack[GameOptions],
) -> "GymEnvironment | GymVectorEnvironment":
    """Return a Gymnasium environment for one seat, with action masks. docs/reference/environments.md describes it.

    Args:
        game: The game's name, or its file.
        opponents: SPECs or strategies for the seats after yours. The last one takes the seats that are left.
            Default: the game's best baseline, at its usual table.
        size: If given, the result is a `gymnasium.vector.VectorEnv` of so many games, at most 16,384.
        by: The reward at the end of a game: your share of the "win", or minus your share of the "loss".
        seat: Your seat, or "rotate" to move on by one with each deal. Default: 0.
        render_mode: None or "ansi". In either, `render` returns the game in words. A VectorEnv takes none.
        **table: `players`, `decks`, `rules`, `preset` and `strategies`, as `new_game` takes them.
    """
    from simulator.envs.gym import RENDER_MODE, GymEnvironment, GymVectorEnvironment

    if size is not None and render_mode is not None:
        raise BadInput("An environment of many games is not rendered. Leave out `size` or `render_mode`.")
    mode = None if render_mode is None else str(RENDER_MODE.read("render_mode", render_mode))
    if not (specs := as_list(opponents)):
        found = find_game(game)
        specs, players = as_list(found.default_lineup[0]), table.get("players")
        table["players"] = usual_players(found) if players is None else players
    games = EpisodicEnvironment(game, 1 if size is None else size, by, specs, seat, table)
    if size is not None:
        return GymVectorEnvironment(games)
    return GymEnvironment(games, mode, {"game": game, "opponents": specs, "by": by, "seat": seat, **table})
