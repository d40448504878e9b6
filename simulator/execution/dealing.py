"""The cards that each seat was dealt. The seed fixes them, so they are dealt again, and play itself records nothing."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from simulator.execution.jobs import Lineup
from simulator.games.game import Game, new_state
from simulator.games.hooks.machine_code import install_hooks
from simulator.jit.compiling import Routine
from simulator.kernel.bits import index
from simulator.kernel.chance import bits_at, key_of
from simulator.kernel.match import start_streams


def dealt_cards(lineup: Lineup, deals: np.ndarray) -> dict[str, np.ndarray]:
    """Return, for each name in the game's `dealt_cards`, its count in each of these deals and each seat."""
    game, config = lineup.game, lineup.config
    counts = np.zeros((len(deals), config.players, len(game.dealt_cards)), np.int16)
    install_hooks(config.custom, state := new_state(game, config))
    dealing_code(game)(state, key_of(lineup.seed), deals, counts)
    return {name: counts[:, :, column] for column, name in enumerate(game.dealt_cards)}


@functools.cache
def dealing_code(game: Game) -> Routine:
    """Return the machine code that counts the cards of many deals."""
    arguments = types.int64, types.int64[::1], types.int16[:, :, ::1]
    return game.routine("count_deals", lambda: _for_many_deals(type(game).count_dealt), *arguments)


def _for_many_deals(count_dealt: Callable[[Any, np.ndarray], None]) -> Callable[..., int]:
    def count_deals(state: Any, key: int, deals: np.ndarray, counts: np.ndarray) -> int:
        for row in range(len(deals)):
            start_streams(state.match, bits_at(key, deals[index(row)]))
            count_dealt(state, counts[index(row)])
        return 0

    return count_deals
