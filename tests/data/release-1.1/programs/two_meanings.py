"""Version 1.1 compiled this with another meaning than Python's, and its check did not notice.

The sum of two NumPy booleans is at most True in Python, and was 2 in compiled code. Only an opponent who takes the
pile by choice makes both true, and the check played a strategy against itself.
"""

from simulator.games.shiesta import EventKind, dearest, lay_cheapest, lay_usual, strategy


def note_choices(view, event):
    if event.kind == EventKind.CHOSE_TO_PICK_UP:
        view.memory[0] += 1
        view.memory[1] += event.amount


@strategy(observe=note_choices)
def two_meanings(view):
    signs = (view.memory[0] > 0) + (view.memory[1] > 0)
    if signs > 1:
        return lay_usual(view, dearest(view, view.legal))
    return lay_cheapest(view)
