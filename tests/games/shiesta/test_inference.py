"""What seats show that they lack: it is true, it is all that follows from a pick-up, and `infer` draws by it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import simulator
from simulator.errors import BadInput
from simulator.execution import simulation
from simulator.execution.simulation import Simulation
from simulator.games.shiesta import Rank, imagine
from tests.execution.test_specialising import lineup_of, rows_of
from tests.games.hidden import cards_of, shiesta_cards_are_all_there
from tests.games.shiesta.mixtures import mixture

MEDDLING = '''"""Cards change hands in every way."""
def after_lay(table, seat, rank, count):
    other = table.after(seat)
    if rank == 11:
        table.swap_hands(seat, other)
    if rank == 12:
        table.draw(other, 1)
    if rank <= 6 and table.hand:
        card = table.random_member(table.hand)
        if rank == 6:
            table.discard(seat, card, 1)
        else:
            table.give(seat, other, card, 1)
'''
READER = """
from simulator.games.shiesta import cheapest, lay_usual, strategy
@strategy
def reader(view):
    lacked = view.lacks(view.after(view.seat))
    return lay_usual(view, cheapest(view, view.legal & lacked or view.legal))
"""


def unseen_cards(state, seat):
    player = state.record.players[seat]
    return list((Counter(cards_of(player.hand)) - Counter(cards_of(player.seen))).elements())


def agrees(state, seat):
    """Whether the unseen cards can be put in an order that fits what is ruled out."""
    view, cards = state.view_of(seat), unseen_cards(state, seat)
    earliest = sorted(view.ruled_out(seat, rank) for rank in cards)
    fits = all(place >= first for place, first in enumerate(earliest))
    return fits and not view.lacks(seat) & view.hand and all(view.ruled_out(seat, rank) <= len(cards) for rank in Rank)


def check_game(state, random):
    """Play a game at random, and return at how many moments something was ruled out."""
    informed = 0
    while not state.is_over:
        if state.decision == "lay":
            guessed = state.determinize(random.randrange(state.players), random.getrandbits(32), infer=True)
            assert shiesta_cards_are_all_there(guessed.record) and guessed.legal_moves()
            assert all(agrees(each, seat) for each in (state, guessed) for seat in range(state.players))
            informed += any(any(player.ruled_out.count) for player in state.record.players[: state.players])
        state.apply(random.choice(state.legal_moves()))
    return informed


@pytest.mark.slow
def test_what_is_ruled_out_is_true_of_the_game_and_of_its_inferring_determinizations():
    random, informed = Random(1), 0
    for seed in range(60):
        rules = mixture(random) | {"max_turns": 40}
        try:
            state = simulator.new_game("shiesta", players=random.randint(2, 5), rules=rules, seed=seed)
        except BadInput:
            continue
        informed += check_game(state, random)
    assert informed > 500


@pytest.mark.slow
def test_it_stays_true_through_the_actions_of_hooks():
    Path("meddling.py").write_text(MEDDLING)
    rules, random = {"custom": "meddling.py", "max_turns": 60}, Random(1)
    games = (simulator.new_game("shiesta", players=3, rules=rules, seed=seed) for seed in range(15))
    assert sum(check_game(state, random) for state in games) > 200


@pytest.mark.slow
def test_a_hook_that_goes_by_a_hidden_card_does_not_give_it_away():
    Path("aces.py").write_text("def may_lay(table, seat, rank, usual): return usual and not table.in_hand(seat, 14)")
    rules, pick_ups = {"custom": "aces.py", "swap": False, "max_turns": 12}, 0
    for seed in range(30):
        state = simulator.new_game("shiesta", players=3, rules=rules, seed=seed)
        events = state.apply(state.legal_moves()[0])
        for seat in {event["seat"] for event in events if event["event"] == "picked_up"}:
            pick_ups += 1
            assert not any(state.view_of(0).ruled_out(seat, rank) for rank in (Rank.TWO, Rank.THREE))
    assert pick_ups > 5


def after_a_forced_pick_up(**table):
    """Yield a state just after a pick-up by another seat than the one to decide, that seat, and what had been legal."""
    for seed in range(30):
        state = simulator.new_game("shiesta", players=3, seed=seed, **table)
        while not state.is_over and state.view.turn < 20:
            move = state.ask("saver")
            events = state.apply(move)
            if [event["event"] for event in events if event["event"] != "drew"] == ["laid", "picked_up"]:
                seat = events[-1]["seat"]
                if len(unseen_cards(state, seat)) > 1 and move.rank not in state.view.rules.glass_ranks:
                    yield state, seat, state.view.legal_on(move.rank)
                break


@pytest.mark.parametrize("preset", [None, "shithead"])
def test_after_a_forced_pick_up_only_infer_draws_no_card_that_could_have_been_laid(preset):
    wrong = Counter()
    for state, seat, legal in after_a_forced_pick_up(preset=preset):
        for infer in (False, True):
            world = state.determinize(state.seat, 1, infer=infer)
            wrong[infer] += any(card in legal for card in unseen_cards(world, seat))
            assert bytes(imagine(state.view, 1, infer=infer)._state.players) == bytes(world.record.players)
    assert wrong[False] > 3 and wrong[True] == 0


def test_the_allowed_cards_are_drawn_with_equal_chances():
    """The tolerance is over four standard errors."""
    state, seat, _ = next(after_a_forced_pick_up())
    view, draws = state.view, 1_000
    unseen = {rank: view.unseen(rank) for rank in Rank if not view.ruled_out(seat, rank)}
    drawn = Counter(card for n in range(draws) for card in unseen_cards(state.determinize(view.seat, n, True), seat))
    for rank, count in unseen.items():
        assert drawn[rank] / drawn.total() == pytest.approx(count / sum(unseen.values()), abs=0.02)


@pytest.mark.slow
def test_specialised_code_keeps_it_only_for_a_strategy_that_reads_it(monkeypatch):
    Path("reader.py").write_text(READER)
    reading = lineup_of("reader.py", "saver")
    assert rows_of(replace(reading, specialise_from=1)) == rows_of(reading)
    images = []
    monkeypatch.setattr(simulation, "specialised", lambda wanted: images.append(wanted.image))
    for lineup in (reading, lineup_of("search", "saver")):
        Simulation(replace(lineup, specialise_from=1))
    assert [reading.game.state.from_buffer_copy(each).match.skips_inference for each in images] == [0, 1]
