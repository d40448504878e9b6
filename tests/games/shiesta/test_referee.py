"""The compiled engine against the referee, in games of random moves under random mixtures of all rules."""

import itertools
import random
from collections import Counter

import pytest

import simulator
from simulator.games.shiesta import KEEP, Lay
from simulator.games.shiesta.rules import FLAGS
from tests.games.shiesta.mixtures import mixture
from tests.games.shiesta.referee import RANK, Referee, ranks

GAMES = 300  # enough to meet every rule
OFF_THE_STOCK = ("drew", "laid_from_stock", "failed_from_stock")


def swap_at_random(state, referee, chance):
    rules, rows = referee.rules, {}
    for number, seat in enumerate(referee.seats if rules["swap"] and rules["table_size"] else []):
        left, row = seat.hand + seat.face_up, []
        while len(row) < rules["table_size"]:
            assert (state.decision, state.seat, set(state.legal_moves())) == ("swap", number, {*left, KEEP})
            shown = [state.view.face_up_ranks(other) for other in range(state.players)]
            assert shown == [
                sum(1 << rank for rank in set(each.face_up)) * rules["swap_seen"] for each in referee.seats
            ]
            state.apply(card := chance.choice([*left, KEEP]))
            if card == KEEP:
                row = seat.face_up
            else:
                left.remove(card)
                row.append(card)
        rows[number] = row
    for number, row in rows.items():
        referee.swap(number, row)


def assert_view_agrees(view, referee):
    assert (view.top, view.direction, view.turn) == (referee.top, referee.step, referee.turns + 1)
    assert (view.stock_size, view.still_in) == (referee.stock.total(), len(referee.seats) - len(referee.out))
    hidden = referee.stock.copy()
    for number, seat in enumerate(referee.seats):
        hidden += Counter(seat.face_down) + (Counter(seat.hand) - seat.seen if number != view.seat else Counter())
        assert (view.hand_size(number), view.cards_left(number)) == (len(seat.hand), len(seat))
        assert Counter({rank: view.seen(number, rank) for rank in RANK.values()}) == seat.seen
        assert Counter({rank: view.face_up(number, rank) for rank in RANK.values()}) == Counter(seat.face_up)
    for rank in RANK.values():
        expected = referee.pile.count(rank), referee.gone.count(rank), hidden[rank]
        assert (view.in_pile(rank), view.gone(rank), view.unseen(rank)) == expected


def referee_a_game(state, chance, met):
    dealt = [event for event in state.events if event["event"] == "dealt"]
    referee = Referee(state.config.rules, state.config.decks, dealt, met)
    swap_at_random(state, referee, chance)
    seat, events = state.seat, []
    assert seat in referee.starters()
    while not referee.is_decided and referee.turns < referee.rules["max_turns"]:
        move = None
        if choices := referee.choices(seat):
            assert (state.seat, events) == (seat, [])
            assert {(move.rank, move.count) for move in state.legal_moves()} == choices
            if chance.random() < 0.05:
                assert_view_agrees(state.view, referee)
            # Mostly the cheapest cards, since games of random moves seldom reach the table cards.
            thrifty = min((move for move in choices if move[1]), key=lambda move: (referee.cost(move[0]), -move[1]))
            move = thrifty if chance.random() < 0.75 else chance.choice(sorted(choices))
            events = state.apply(Lay(*move))
        turn = list(itertools.takewhile(lambda event: event["turn"] == referee.turns + 1, events))
        assert turn[0]["seat"] == seat
        stock_cards = iter(ranks(event["cards"][0] for event in turn if event["event"] in OFF_THE_STOCK))
        seat, events = referee.turn(seat, move, stock_cards), events[len(turn) :]
        assert not list(stock_cards)
    assert (state.is_over, events) == (True, [])
    assert (state.length, state.scores, state.winners, state.losers) == referee.outcome()


@pytest.mark.slow
def test_every_turn_follows_the_rules():
    met, finished = set(), 0
    for seed in range(GAMES):
        chance = random.Random(seed)
        rules, players = mixture(chance), chance.randint(2, 6)
        state = simulator.new_game("shiesta", players=players, rules=rules, seed=seed)
        referee_a_game(state, chance, met)
        finished += state.length is not None
    assert set(FLAGS) - met == {"swap", "swap_seen", "special_lead", "voluntary_pickup"}  # those it does not note
    assert GAMES / 2 < finished < GAMES
