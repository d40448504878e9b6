"""Counting a table's cards, and moving those that one seat cannot see. It shares no code with `determinize`."""

import copy
from collections import Counter

from simulator.games.abroasta import cards as abroasta_cards
from simulator.games.abroasta import state as abroasta_state
from simulator.games.abroasta.timeline import NEVER
from simulator.games.abroasta.view import SlapView
from simulator.games.shiesta.cards import review_zone


def cards_of(bag):
    return [rank for rank, count in enumerate(bag.count) for _ in range(count)]


def shiesta_cards_are_all_there(table):
    cards = cards_of(table.centre.pile) + cards_of(table.centre.gone) + table.stock[: table.centre.stock_size]
    for player in table.players[: table.match.players]:
        row = player.face_up if table.centre.turn else player.row
        cards += cards_of(player.hand) + cards_of(row) + player.face_down[: player.face_down_size]
    return sorted(cards) == cards_of(table.rules.deck)


def abroasta_cards_are_all_there(table):
    players, centre, decks = table.players[: table.match.players], table.centre, table.rules.decks
    cards = Counter(place % 13 + 1 for size in centre.pile_size[: centre.piles] for place in range(size))
    assert all(centre.laid[rank] == cards[rank] for rank in range(1, 14))
    assert all(player.size == sum(player.count[1:14]) and min(player.count) >= 0 for player in players)
    cards += Counter({rank: sum(player.count[rank] for player in players) for rank in range(1, 14)})
    cards += Counter(1 if kind >= 16 else 4 if kind == 14 else kind for kind in set_aside(table))
    return cards == dict.fromkeys(range(1, 14), 4 * decks)


def set_aside(table):
    return table.deck[: 52 * table.rules.decks - table.rules.dealt]


ALL_THERE = {"shiesta": shiesta_cards_are_all_there, "abroasta": abroasta_cards_are_all_there}


def fill(bag, cards):
    bag.count[:] = [cards.count(rank) for rank in range(16)]


def reshuffle_shiesta(view, chance):
    table, in_swap = view._state, view.turn == 0
    players = table.players[: view.players]
    others = [player for seat, player in enumerate(players) if seat != view.seat]
    hidden = table.stock[: view.stock_size]
    for player in players:
        hidden += player.face_down[: player.face_down_size]
    for player in others:
        known = cards_of(player.face_up if in_swap else player.seen)
        held = cards_of(player.hand) + (cards_of(player.row) if in_swap else [])
        hidden += (Counter(held) - Counter(known)).elements()
    chance.shuffle(hidden)
    for player in others:
        held, in_hand = cards_of(player.face_up if in_swap else player.seen), sum(player.hand.count)
        held += [hidden.pop() for _ in range(in_hand + in_swap * sum(player.row.count) - len(held))]
        chance.shuffle(held)
        fill(player.hand, held[:in_hand])
        fill(player.row, held[in_hand:])
        review_zone(player)
    for player in players:
        player.face_down[: player.face_down_size] = [hidden.pop() for _ in range(player.face_down_size)]
    table.stock[: view.stock_size] = hidden


def reshuffle_abroasta(view, chance):
    table = view._state
    others = [player for seat, player in enumerate(table.players[: view.players]) if seat != view.seat]
    hidden = set_aside(table)
    for player in others:
        player.count[4] -= player.count[abroasta_state.CLUB_FOUR]
        player.count[1] = 0
        hidden += cards_of(player)
    chance.shuffle(hidden)
    for player in others:
        kinds = [hidden.pop() for _ in range(player.size)]
        player.count[:] = [kinds.count(kind) for kind in range(abroasta_state.CARD_TYPES)]
        abroasta_cards.sort_hand(player, sum(1 << kind for kind in set(kinds)), table.centre)
        player.next_action = chance.random()
        if player.lands_at != NEVER:
            player.reach, player.reach_pile = chance.randrange(14), chance.randrange(2)
            player.lands_at = chance.getrandbits(62)
    table.deck[: len(hidden)] = hidden
    if not isinstance(view, SlapView) and not view.must_move:
        table.progress.reaching = chance.getrandbits(view.players) & ~(1 << view.seat)


def with_the_unknown_changed(name, view, chance, players_too=True):
    """`players_too` also changes what is no card: the others' traits, and the piles' true sizes."""
    changed = copy.deepcopy(view)
    {"shiesta": reshuffle_shiesta, "abroasta": reshuffle_abroasta}[name](changed, chance)
    table = changed._state
    match = table.match
    match.cards.state, match.timing.state = chance.getrandbits(63), chance.getrandbits(63)
    for seat in set(range(view.players)) - {view.seat}:
        match.seats[seat].stream.state, match.seats[seat].memory[0] = chance.getrandbits(63), chance.random()
        if players_too:
            match.seats[seat].agent.traits[0] = chance.random()
    if players_too and isinstance(view, SlapView):
        table.centre.pile_size[:] = [chance.randrange(1, 30) for _ in table.centre.pile_size]
        table.perceived.pile[:] = chance.sample(range(64), 64)
    return changed
