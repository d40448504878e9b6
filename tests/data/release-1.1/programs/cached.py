"""Calls a function under functools.cache, so version 1.1 ran it as plain Python."""

import functools

from simulator.games.shiesta import lay_usual, save_dearest, strategy


@functools.cache
def distance(rank, top):
    return (rank - top) % 13


@strategy(swap=save_dearest)
def cached(view):
    return lay_usual(view, min(view.legal, key=lambda rank: distance(rank, view.top)))
