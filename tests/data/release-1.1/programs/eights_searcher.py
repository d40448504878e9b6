"""Chooses by imagined games of a plug-in."""

from crazy_eights import imagine, random, strategy


@strategy
def searcher(view):
    best, most = 0, -1.0
    for card in view.legal:
        world = imagine(view, card)
        world.apply(card)
        world.play_on(random)
        if world.win(view.seat) > most:
            best, most = card, world.win(view.seat)
    return best
