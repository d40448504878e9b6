"""Version 1.1 compiled this with another meaning than Python's, and its check did not notice.

`pow` overflowed where Python's integers grow, and the handler caught the guard against a large factorial.
"""

import math

from simulator.games.shiesta import EventKind, dearest, lay_cheapest, lay_usual, strategy


def note_choices(view, event):
    if event.kind == EventKind.CHOSE_TO_PICK_UP:
        view.memory[0] += event.amount


def has_many_orders(cards):
    try:
        return math.factorial(cards) > 1000
    except Exception:
        return False


@strategy(observe=note_choices)
def overflowing(view):
    taken = int(view.memory[0])
    is_bold = has_many_orders(taken) if view.turn % 2 else pow(1000, taken) > 10**12
    return lay_usual(view, dearest(view, view.legal)) if is_bold else lay_cheapest(view)
