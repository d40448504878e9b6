"""Plays by the environments' observations and action numbers."""

import numpy as np

from simulator.games.shiesta import action_mask, lay_of, observation, strategy, swap_of


def action(view):
    legal = np.flatnonzero(action_mask(view))
    return legal[int(observation(view).sum()) % len(legal)]


def swap(view):
    return swap_of(action(view))


@strategy(swap=swap)
def policy(view):
    return lay_of(action(view))
