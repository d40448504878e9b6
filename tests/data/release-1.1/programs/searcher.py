"""Chooses by imagined games. Version 1.1 compiled it."""

from simulator.games.shiesta import cheapest, dearest, imagine, lay_cheapest, lay_usual, rollout, strategy


@strategy
def searcher(view):
    if view.stock_size > 0 or view.turn > 60:
        return lay_cheapest(view)
    cheap, dear = lay_usual(view, cheapest(view, view.legal)), lay_usual(view, dearest(view, view.legal))
    world = imagine(view, view.turn)
    world.apply(dear)
    world.play_on(lay_cheapest)
    gain = world.win(view.seat) - world.loss(view.seat)
    win, loss = rollout(view, cheap, lay_cheapest, view.turn)
    return dear if gain > win - loss else cheap
