"""A strategy for both of Abroasta's decisions, with an observer. Version 1.1 compiled it."""

from simulator.games.abroasta import LARGEST, SMALLEST, WAIT, EventKind, Reach, highest, smallest_looking, strategy


def note_crowds(view, event):
    if event.kind == EventKind.TOO_LATE and event.seat == view.seat:
        view.memory[0] += 1


def slap(view):
    return view.random_below(view.piles) if view.memory[0] > 1 else smallest_looking(view)


@strategy(slap=slap, observe=note_crowds)
def slapper(view, bold=True):
    if not view.must_move and view.random() < 0.1:
        return WAIT
    return Reach(highest(view.legal), LARGEST if bold else SMALLEST)
