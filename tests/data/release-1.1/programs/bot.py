"""A class with a parameter, a swap and an observer."""

from simulator.games.shiesta import KEEP, EventKind, between, built_in, highest, lay_usual, strategy


@strategy
class Sulker:
    taken = []

    def __init__(self, patience=between(0, 30, default=10)):
        self.patience = patience

    def swap(self, view):
        return highest(view.legal) if view.seat else KEEP

    def observe(self, view, event):
        if event.kind == EventKind.PICKED_UP and event.seat == view.seat:
            self.taken.append(event.amount)

    def __call__(self, view):
        if sum(self.taken) > self.patience and view.random_below(3):
            return lay_usual(view, highest(view.legal))
        return built_in.saver(view)
