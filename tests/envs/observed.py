"""The range of the observations that random play meets."""

import numpy as np


def highest_observed(env, seed, steps):
    """The most of each value over so many random steps of a vector environment, the ends of games included."""
    chance, batch = np.random.default_rng(seed), env.reset(seed)
    highest = np.zeros(env.observation_size, np.float32)
    for _ in range(steps):
        rows = np.concatenate([batch.observations, env.final_observations])
        assert rows.min() >= 0
        highest = np.maximum(highest, rows.max(axis=0))
        batch = env.step((batch.masks * (1 + chance.random(batch.masks.shape))).argmax(axis=1))
    return highest
