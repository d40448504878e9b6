"""No view, observation or determinization of a game in one file shows a card that its seat has not seen."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import StrategyFailed
from simulator.games.kit import JOKER, UNKNOWN, EventKind, card_of, move_kind
from simulator.games.kit.events import conceal
from simulator.kernel.chance import key_of
from simulator.kernel.match import Event
from simulator.kernel.states import snapshot
from tests.games.kit.playing import EXAMPLES, Plain, write_game
from tests.helpers import examples

ALL_KINDS_OF_ZONE = """
    players = 3
    decks = (1, 2)
    deck = Deck(range(1, 4), jokers=1)
    row = Zone(per_seat=True, seen_by="owner", ordered=True)
    blind = Zone(per_seat=True, ordered=True)
    bag = Zone()
    waste = Zone(top_face_up=True)
    def deal(self):
        self.deal_out(self.hand, 2)
    def moves(self, seat):
        return [PASS]
"""
PLACES = 13
SEATS = range(3)


def places(table):
    return [table.stock, table.pile, table.bag, table.waste, *table.hand, *table.row, *table.blind]


def may_look(place, seat):
    return place in (1, 4 + seat, 7 + seat)


def known(view):
    """Return the cards that a view knows in each place, whether or not it knows their positions."""
    return [Counter(card for rank in (1, 2, 3, JOKER) for card in zone.of_rank(rank)) for zone in places(view)]


def shown(game, seat, state=None):
    view = game.view(seat, state)
    return str(view), list(view.unseen), game.game.encoding.observation(view).tolist()


def determinized(game, state, seat, seed):
    world = snapshot(state)
    world.match.cards.state = key_of(seed)
    game.steps.determinize(world, seat)
    return world


def handle(table, action, source, target, choice, face_up):
    """Do something with the cards, and return those that it puts in front of some seats, with these seats."""
    old, new, audience = places(table)[source], places(table)[target], SEATS if face_up else []
    if not old:
        return [], []
    position, at = choice % len(old), -1 - choice % (len(new) + (source != target))
    if action == "move":
        return [table.move_at(position, old, new, face_up=face_up, at=at)], audience
    if action == "draw":
        return [table.draw(old, new, face_up=face_up)], audience
    if action in ("all", "rank") and source != target:
        cards = list(chosen := old.of_rank(old[position].rank) if action == "rank" else old)
        table.move_all(chosen, new, face_up=face_up, at=at)
        return cards, audience
    if action == "peek":
        table.reveal_at(position, old, to=target % 3)
        return [old[position]], [target % 3]
    if action == "show":
        table.reveal_all(old.of_suit(choice % 4))
        return list(old.of_suit(choice % 4)), SEATS
    if action == "shuffle" and source not in (2, 4, 5, 6):
        table.shuffle(old)
    return [], []


ACTIONS = st.tuples(
    st.sampled_from(["move", "move", "draw", "draw", "all", "rank", "peek", "show", "shuffle"]),
    st.sampled_from([0, 0, 0, *range(PLACES)]),
    st.integers(0, PLACES - 1),
    st.integers(0, 99),
    st.sampled_from([False, False, True]),
)
SCRIPTS = st.lists(ACTIONS, min_size=10, max_size=30)


@examples(24)
@given(SCRIPTS, st.integers(1, 2))
def test_what_a_seat_knows_is_true_and_it_has_seen_it(script, decks):
    game = Plain(write_game(ALL_KINDS_OF_ZONE), decks=decks)
    table, seen = game.table, [set() for _ in SEATS]
    everything = Counter(card for zone in places(table) for card in zone)
    for action in [("none", 0, 0, 0, False), *script]:
        cards, audience = handle(table, *action)
        truth = [list(zone) for zone in places(table)]
        assert Counter(card for zone in truth for card in zone) == everything
        for seat in SEATS:
            seen[seat] |= {*(cards if seat in audience else []), *truth[3][-1:]}
            seen[seat] |= {card for place, zone in enumerate(truth) if may_look(place, seat) for card in zone}
            seen[seat] |= set(cards) if action[0] == "rank" and action[2] == 3 else set()  # each was on top once
            view = game.view(seat)
            for place, (cards_known, zone) in enumerate(zip(known(view), places(view), strict=True)):
                assert cards_known <= Counter(truth[place])
                assert cards_known.keys() <= seen[seat]
                assert len(zone) == len(truth[place])
                assert Counter(zone) - Counter({UNKNOWN: 99}) <= cards_known
                if place not in (2, 4, 5, 6):
                    assert all(card in (UNKNOWN, true) for card, true in zip(zone, truth[place], strict=True))
            assert Counter(view.unseen) == everything - sum(known(view), Counter())
            assert list(view.waste)[-1:] == truth[3][-1:]


@examples(45)
@given(SCRIPTS, st.integers(1, 2), st.sampled_from([2, 4, 5]), st.sampled_from([0, 2, 4, 5, 7, 10, 12]))
def test_a_seat_cannot_tell_which_card_moves_unseen(script, decks, source, target):
    game = Plain(write_game(ALL_KINDS_OF_ZONE), decks=decks)
    for action in [*script, ("draw", 0, source, 0, True), ("draw", 0, source, 0, False)]:
        handle(game.table, *action)
    outcomes = []
    for card in places(game.table)[source]:
        table = game.game.table_of(state := snapshot(game.state))
        table.move(card, places(table)[source], places(table)[target])
        outcomes.append(shown(game, 2, state))
    assert outcomes == outcomes[:1] * len(outcomes)


@examples(45)
@given(SCRIPTS, st.integers(1, 2), st.sampled_from(SEATS))
def test_a_determinization_keeps_what_is_known_and_depends_on_nothing_else(script, decks, seat):
    game = Plain(write_game(ALL_KINDS_OF_ZONE), decks=decks)
    for action in script:
        handle(game.table, *action)
    other = determinized(game, game.state, seat, 1)
    assert shown(game, seat, other) == shown(game, seat)
    cards_in = [
        Counter(card for zone in places(game.game.table_of(each)) for card in zone) for each in (game.state, other)
    ]
    assert cards_in[0] == cards_in[1]
    one, two = (determinized(game, each, seat, 2) for each in (game.state, other))
    assert game.game.describe(one) == game.game.describe(two)
    for each in SEATS:
        assert shown(game, each, one) == shown(game, each, two)
        truth = places(game.game.table_of(one))
        assert all(cards <= Counter(zone) for cards, zone in zip(known(game.view(each, one)), truth, strict=True))


def test_a_determinization_puts_each_unseen_card_anywhere_with_the_same_chance():
    game = Plain(write_game(ALL_KINDS_OF_ZONE))
    unseen, draws = list(game.view(0).unseen), 1_100
    worlds = [game.game.table_of(determinized(game, game.state, 0, seed)) for seed in range(draws)]
    for counts in (Counter(each.stock.top for each in worlds), Counter(each.stock[0] for each in worlds)):
        assert sum((counts[card] - 100) ** 2 / 100 for card in unseen) < 29.6  # chi-squared, 10 degrees, p = 0.001


@pytest.mark.parametrize(("name", "decks"), [("hearts", 1), ("crazy_eights", 1), ("go_fish", 1), ("go_fish", 2)])
def test_an_example_looks_the_same_in_every_determinization(name, decks):
    game, changed = Plain(EXAMPLES / f"{name}.py", 4, decks), 0
    for turn, _ in enumerate(game.at_random()):
        if turn % 7 == 0:
            world = determinized(game, game.state, turn % 4, turn)
            assert shown(game, turn % 4, world) == shown(game, turn % 4)
            changed += game.game.describe(world) != game.game.describe(game.state)
    assert changed > 3


def test_passed_cards_stay_known_to_their_giver_alone():
    deals = (Plain(EXAMPLES / "hearts.py", 4, deal=deal) for deal in range(20))
    game = next(each for each in deals if each.table.pass_by == 1)
    moves = game.at_random()
    passed = [next(moves) for _ in range(13)][:3]
    for _ in moves:
        still_held = [card for card in passed if card in game.table.hand[1]]
        assert [card for card in game.view(0).hand[1] if card != UNKNOWN] == sorted(still_held)
        assert not any(card in game.view(2).hand[1] for card in passed)
        world = game.game.table_of(determinized(game, game.state, 0, 5))
        assert all(card in world.hand[1] for card in still_held)


def test_cards_that_were_asked_for_stay_known_to_all():
    game, handed_over = Plain(EXAMPLES / "go_fish.py", 4), []
    for move in game.at_random():
        holder = {card: seat for seat in range(4) for card in game.table.hand[seat]}
        for card in (card for card in handed_over if card in holder):
            assert all(card in game.view(seat).hand[holder[card]] for seat in range(4))
        handed_over += game.table.hand[move.seat].of_rank(move.rank)
    assert len(handed_over) > 20


def test_a_position_is_known_until_a_shuffle():
    game = Plain(write_game(ALL_KINDS_OF_ZONE))
    table, card = game.table, game.table.hand[0].top
    table.move(card, table.hand[0], table.stock, at=1)
    table.draw(table.stock, table.hand[1])
    assert (game.view(0).stock[1], game.view(1).stock[1]) == (card, UNKNOWN)
    table.shuffle(table.stock)
    assert card in game.view(0).stock
    assert set(game.view(0).stock) == {UNKNOWN}


@pytest.mark.parametrize("action", ["draw", "peek"])
def test_seeing_one_card_of_a_shuffled_pile_makes_nobody_forget_the_others(action):
    game = Plain(write_game(ALL_KINDS_OF_ZONE), decks=2)
    game.table.reveal_all(game.table.stock)
    game.table.shuffle(game.table.stock)
    for position in range(6):
        handle(game.table, action, 0, 4, position, False)
        assert known(game.view(0))[0] == Counter(game.table.stock)


@pytest.mark.parametrize("parts", [("card",), ("seat", "card"), ("card", "suit")])
def test_the_card_in_a_move_is_hidden_from_other_seats(parts):
    kind = move_kind("give", *parts)

    def observed(seat, card):
        move = kind(*(card if part == "card" else 1 for part in parts))
        return conceal(None, seat, Event(EventKind.CHOSE, 0, move.code, 0))

    by_others, by_itself = ({observed(seat, card_of(5 + suit, suit)) for suit in range(4)} for seat in (1, 0))
    assert (len(by_others), len(by_itself)) == (1, 4)


def test_rules_that_fail_in_a_determinization_leave_it_unfinished():
    body = "low = Counter()\ndef deal(self):\n    self.deal_out(self.hand, 3)\n    self.low = self.hand[1][0].code\n"
    game = Plain(
        write_game(body + "def apply(self, seat, move):\n    self.move(Move(self.low), self.hand[1], self.pile)")
    )
    real, game.state = game.state, determinized(game, game.state, 0, 1)
    game.apply(game.moves()[0])
    assert (game.is_over, game.state.match.length) == (True, 0)
    game.state = real
    game.apply(game.moves()[0])
    with pytest.raises(StrategyFailed, match="is not in hand"):
        game.apply(game.moves()[0])
