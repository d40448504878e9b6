"""An observer with a large memory, a parameter, a helper and a borrowed decision. Version 1.1 compiled it."""

from simulator.games.shiesta import PICK_UP, EventKind, Lay, Rank, between, built_in, has, lay_usual, strategy


def note_pick_ups(view, event):
    if event.kind == EventKind.PICKED_UP:
        view.memory[16 * event.seat + view.top] += event.amount


def worth(view, rank, caution):
    return view.memory[16 * view.after(view.seat) + rank] - caution * view.cost(rank)


@strategy(swap=built_in.saver, observe=note_pick_ups, memory=16 * 8)
def watcher(view, caution=between(0, 4, default=1.5)):
    if view.may_pick_up and view.pile_size == 1 and view.top == Rank.ACE:
        return PICK_UP
    if has(view.legal, Rank.FOUR) and view.random() < 0.5:
        return Lay(Rank.FOUR, 1)
    return lay_usual(view, max(view.legal, key=lambda rank: worth(view, rank, caution)))
