"""A game that Python steps: `new_game`, and what its state offers."""

import copy
import pickle
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator import BadInput
from simulator.games import abroasta, shiesta
from tests.games.hidden import ALL_THERE, with_the_unknown_changed
from tests.games.setups import everything_shown, lineups
from tests.helpers import examples

GAMES = pytest.mark.parametrize("name", ["shiesta", "abroasta"])


def begin(lineup, deal=1):
    table, specs = lineup.config, [each.as_typed for each in lineup.entrants]
    options = {"decks": table.decks, "rules": table.rules, "seed": lineup.seed, "deal": deal}
    return simulator.new_game(lineup.game.name, strategies=specs, **options), specs, options


def wander(state, moves, seed=0):
    """Random moves, up to so many. Gives their events."""
    chance, events = random.Random(seed), []
    while moves and not state.is_over:
        events += state.apply(chance.choice(state.legal_moves()))
        moves -= 1
    return events


@pytest.mark.slow
@GAMES
@examples(12)
@given(data=st.data())
def test_stepping_with_ask_gives_the_game_of_replay(name, data):
    state, specs, options = begin(data.draw(lineups(name)), deal=7)
    events = list(state.events)
    while not state.is_over:
        events += state.apply(state.ask(specs[state.seat]))
    replay = simulator.replay(name, specs, **options).document
    assert [each | {"seat": None if each["seat"] is None else each["seat"] + 1} for each in events] == replay["moves"]
    assert (state.scores, state.length) == (replay["scores"], replay["length"])
    assert [[seat + 1 for seat in seats] for seats in (state.winners, state.losers)] == [
        replay["winners"],
        replay["losers"],
    ]
    assert (state.seat, state.decision, state.view, state.legal_moves()) == (None, None, None, [])


@pytest.mark.slow
@GAMES
@examples(40)
@given(data=st.data())
def test_determinize_keeps_the_view_and_the_cards_and_ignores_the_hidden_ones(name, data):
    state, *_ = begin(data.draw(lineups(name)))
    wander(state, data.draw(st.sampled_from([0, 1, 2, 4, 9, 25, 50, 70])))
    if state.is_over:
        return
    guessed = state.determinize(state.seat, 5)
    assert everything_shown(guessed.view) == everything_shown(state.view)
    assert ALL_THERE[name](guessed.record)
    other = state.copy()
    other.record = with_the_unknown_changed(name, state.view, random.Random(1), players_too=False)._state
    assert wander(other.determinize(state.seat, 5), 40) == wander(guessed, 40)


def test_guesses_deal_each_unseen_card_with_its_chance():
    """Over 600 guesses, within 4 standard errors."""
    state = simulator.new_game("shiesta", players=2, seed=3, rules={"swap": False})
    view, other = state.view, 1 - state.seat
    hands = Counter()
    for guess in range(600):
        hand = state.determinize(state.seat, guess).view_of(other)
        hands.update({rank: hand.copies(rank) for rank in range(2, 15)})
    unseen = sum(view.unseen(rank) for rank in range(2, 15))
    for rank in range(2, 15):
        expected = 600 * 5 * view.unseen(rank) / unseen
        assert abs(hands[rank] - expected) <= 4 * expected**0.5


@GAMES
@pytest.mark.parametrize(
    "duplicate", [lambda each: each.copy(), copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_is_independent_and_has_the_same_future(name, duplicate):
    state = simulator.new_game(name, seed=2)
    wander(state, 20)
    twin, before = duplicate(state), str(state)
    future = wander(twin, 30)
    assert str(state) == before != str(twin)
    assert wander(state, 30) == future


@GAMES
def test_a_view_is_a_snapshot(name):
    state = simulator.new_game(name, seed=2)
    view = state.view
    shown, text = everything_shown(view), str(view)
    wander(state, 30)
    assert (everything_shown(view), str(view)) == (shown, text)


def test_a_views_text_hides_what_the_states_shows():
    state = simulator.new_game("shiesta", players=3, seed=1, deal=7, rules={"swap": False})
    assert "Seat 1: hand 6 10 Q Q A, face up 2 6 K, face down A 10 4" in str(state)
    assert "Seat 1: hand ?5, face up 2 6 K, face down ?3" in str(state.view)


@pytest.mark.parametrize(
    "move",
    [shiesta.Lay(15, 1), shiesta.Lay(6, 0), shiesta.Lay(6, 2), shiesta.PICK_UP, shiesta.TRY_STOCK, shiesta.Lay(70, 1),
     shiesta.Lay(2**64 + 6, 1), abroasta.Reach(6, 1), 6, None, "6", (6, 1.0), (6, 1, 1)],
)  # fmt: skip
def test_an_illegal_move_is_refused_and_changes_nothing(move):
    state = simulator.new_game("shiesta", players=3, seed=1, deal=7, rules={"swap": False})
    before = bytes(state.record)[state.game.state.match.size :]
    assert state.legal_moves() == [shiesta.Lay(6, 1)]
    with pytest.raises(BadInput, match=r"legal now is: 6 \(up to 1\)"):
        state.apply(move)
    assert bytes(state.record)[state.game.state.match.size :] == before
    assert state.apply((6, 1))[0]["cards"] == ["6"]


def test_asking_twice_or_asking_another_changes_no_game():
    def play(curious):
        state = simulator.new_game("shiesta", seed=4)
        while not state.is_over:
            if curious:
                state.ask("random"), state.ask("saver")
            state.apply(state.ask("random"))
        return state.scores, state.length

    assert play(True) == play(False)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: simulator.new_game("shiesta", players=1), "players cannot be 1"),
        (lambda: simulator.new_game("shiesta", ["saver"] * 3, players=2), "3 strategies are given for 2 seats"),
        (lambda: simulator.new_game("shiesta").determinize(4, 1), "seat cannot be 4"),
        (lambda: simulator.new_game("shiesta").determinize(0, 0.5), "guess cannot be 0.5"),
        (lambda: simulator.new_game("shiesta").ask("hoarder"), "plays abroasta"),
        (lambda: simulator.new_game("abroasta").ask("lowest:reaction=0.2"), "Give it to new_game"),
    ],
)
def test_bad_input_is_named(attempt, words):
    with pytest.raises(BadInput, match=words):
        attempt()


def test_a_game_that_is_over_takes_no_move():
    state = simulator.new_game("shiesta", seed=1, rules={"max_turns": 3})
    wander(state, 100)
    assert (state.is_over, state.length, state.scores, state.winners) == (True, None, None, [])
    for attempt in (lambda: state.apply(shiesta.PICK_UP), lambda: state.ask("saver")):
        with pytest.raises(BadInput, match="over"):
            attempt()


@pytest.mark.parametrize("swap_seen", [True, False])
def test_a_half_made_swap_does_not_show_to_the_others(swap_seen):
    state = simulator.new_game("shiesta", players=3, rules={"swap_seen": swap_seen}, seed=1)
    onlooker = str(state.view_of(1))
    for held in (8, 7, 6):
        assert (state.seat, state.view.hand_size(0), state.view.hand_size(1)) == (0, held, 5)
        view = state.view_of(1)
        assert [view.hand_size(seat) for seat in range(3)] == [5, 5, 5]
        assert str(view) == onlooker
        state.apply(state.legal_moves()[0])
    assert onlooker.count("hand ?5") == 2
    assert onlooker.count("face up ?3") == (0 if swap_seen else 2)
