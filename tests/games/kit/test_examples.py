"""The games under examples/games, against OpenSpiel and against their own rules."""

import random

import pyspiel
import pytest

import simulator
from simulator.games import find_game
from simulator.games.kit import PASS, card_of
from tests.games.kit.playing import EXAMPLES, Plain
from tests.helpers import write

HEARTS = EXAMPLES / "hearts.py"


def their_action(card):
    return 4 * (card.rank - 2) + card.suit


def test_openspiel_numbers_cards_as_we_suppose():
    state = pyspiel.load_game("hearts").new_initial_state()
    state.apply_action(0)
    assert [state.action_to_string(their_action(card_of(*each))) for each in [(2, 0), (12, 3), (14, 2)]] == [
        "2C",
        "QS",
        "AH",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("passing", [True, False])
def test_hearts_agrees_with_openspiel_move_for_move(passing):
    theirs, chance, moons = pyspiel.load_game("hearts", {"pass_cards": passing}), random.Random(1), 0
    for deal in range(60):
        game, state = Plain(HEARTS, 4, rules={"passing": passing}, deal=deal), theirs.new_initial_state()
        state.apply_action(game.table.pass_by)
        for cards in zip(*game.table.hand, strict=True):
            for card in cards:
                state.apply_action(their_action(card))
        while not game.is_over:
            assert (game.seat, [*map(their_action, game.moves())]) == (state.current_player(), state.legal_actions())
            moves = game.moves()
            # In every other deal one seat plays high and the rest low, which leads to rare hands and to the moon.
            move = chance.choice(moves) if deal % 2 else moves[-((game.seat == 0) != bool(game.table.pass_by))]
            game.apply(move)
            state.apply_action(their_action(move))
        assert state.is_terminal()
        assert game.scores == [26 - each for each in state.returns()]
        moons += sum(game.scores) == 78
    assert moons > 0


@pytest.mark.slow
def test_random_hearts_has_openspiels_figures():
    rows = simulator.run(HEARTS, "random", games=40_000, seed=1, keep_games=True, out="run", strict=True).game_rows()
    # Both figures are from 40,000 hands. Each tolerance is about four standard errors of their difference.
    assert rows.score.mean() == pytest.approx(6.636, abs=0.04)
    assert rows.score.std() == pytest.approx(6.915, abs=0.07)
    assert (rows.score == 0).mean() == pytest.approx(0.2280, abs=0.006)
    assert (rows.groupby("number").score.sum() == 78).mean() == pytest.approx(0.01045, abs=0.003)


@pytest.mark.parametrize("deal", range(5))
def test_crazy_eights_follows_its_rules(deal):
    game = Plain(EXAMPLES / "crazy_eights.py", 2 + deal, deal=deal)
    table = game.table
    assert {len(cards) for cards in table.hand} == {5 if deal else 7}
    for move in game.at_random(deal):
        top, hand = table.pile.top, table.hand[game.seat]
        fitting = [card for card in hand if card.rank in (8, top.rank) or card.suit == table.suit]
        assert table.suit == top.suit or top.rank == 8
        assert table.naming or game.moves() == fitting or (not fitting and (move == PASS) == (not table.stock))
    held = [sum(50 if card.rank == 8 else min(card.rank, 10) for card in cards) for cards in table.hand]
    assert max(game.scores) == game.scores[held.index(min(held))] == sum(each - min(held) for each in held)


@pytest.mark.parametrize(("players", "decks"), [(2, 1), (6, 1), (3, 2)])
def test_go_fish_ends_with_every_card_in_a_book(players, decks):
    game = Plain(EXAMPLES / "go_fish.py", players, decks)
    for move in game.at_random():
        assert move.seat != game.seat
        assert 0 < len(game.table.hand[game.seat].of_rank(move.rank)) < 4
    assert sum(game.scores) == 13 * decks
    assert all(len(cards.of_rank(rank)) % 4 == 0 for cards in game.table.books for rank in range(1, 14))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "table"), [("crazy_eights", {}), ("go_fish", {"decks": 2}), ("hearts", {})])
def test_an_example_compiles_and_keeps_the_invariants(name, table, capsys):
    game = find_game(EXAMPLES / f"{name}.py")

    def has_every_card(state):
        return sum(place.size for place in state.places) == 52 * state.decks

    assert simulator.check_game(game.file, deals=1, holds=has_every_card, **table) > 20
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.slow
def test_a_short_training_beats_random_and_its_model_is_tied_to_the_zones():
    trained = simulator.train(HEARTS, games=4_000, seed=1, out="trained", workers=1)
    ranking = simulator.compare(HEARTS, [trained.model, "random"], games=2_000, seed=1).ranking
    assert ranking.strategy[0] == trained.model
    assert ranking.win_rate_low[0] > 0.27
    write("other.py", HEARTS.read_text().replace("broken = Counter()", "broken = Counter()\n    more = Counter()"))
    with pytest.raises(simulator.BadInput, match="features"):
        simulator.run("other.py", trained.model)
