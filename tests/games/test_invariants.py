"""What must hold in every game, at random set-ups."""

import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simulator
from simulator.execution.worker import Worker
from simulator.games import Strategy
from simulator.games.abroasta import cards as abroasta_cards
from simulator.games.abroasta import state as abroasta_state
from simulator.games.abroasta.view import SlapView
from simulator.games.shiesta.view import review_zone
from simulator.games.specs import read_spec
from tests.games.setups import SPECS, compiled_answer, copy_of, everything_shown, lineups

GAMES = pytest.mark.parametrize("name", ["shiesta", "abroasta"])


def cards_of(bag):
    return [rank for rank, count in enumerate(bag.count) for _ in range(count)]


def shiesta_cards_are_all_there(table):
    cards = cards_of(table.centre.pile) + cards_of(table.centre.gone) + table.stock[: table.centre.stock_size]
    for player in table.players[: table.match.players]:
        cards += cards_of(player.hand) + cards_of(player.face_up) + player.face_down[: player.face_down_size]
    return Counter(cards) == dict.fromkeys(range(2, 15), 4 * table.rules.decks)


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


@GAMES
@given(data=st.data())
def test_no_card_is_made_or_lost(name, data):
    worker, checks = Worker(data.draw(lineups(name))), []
    all_there = {"shiesta": shiesta_cards_are_all_there, "abroasta": abroasta_cards_are_all_there}[name]
    worker.watch(lambda table, event: checks.append(all_there(table)))
    worker.play(1, 1)
    assert checks
    assert all(checks)


@GAMES
@given(data=st.data())
def test_wins_and_losses_add_up(name, data):
    lineup = data.draw(lineups(name))
    table = lineup.conditions
    specs = [each.as_typed for each in lineup.entrants]
    result = simulator.run(name, specs, decks=table.decks, rules=table.rules, games=40, seed=lineup.seed, quiet=True)
    finished = result.games - result.unfinished
    for rows, rate in (("entrants", "win_rate"), ("entrants", "loss_rate"), ("seats", "win_rate")):
        assert sum(row[rate] for row in result.document[rows]) == pytest.approx(finished / result.games)
    assert all(sum(each["score_counts"].values()) == finished for each in result.document["entrants"])
    assert sum(result.length_counts.values()) == finished


def reshuffle_shiesta(view, chance):
    table = view._state
    players = table.players[: view.players]
    others = [player for seat, player in enumerate(players) if seat != view.seat]
    unknown = [sum(player.hand.count) - sum(player.seen.count) for player in others]
    hidden = table.stock[: view.stock_size] + [
        card for each in players for card in each.face_down[: each.face_down_size]
    ]
    for player in others:
        hidden += (Counter(cards_of(player.hand)) - Counter(cards_of(player.seen))).elements()
        player.hand.count[:] = player.seen.count[:]
        player.chosen.count[:] = chance.sample(player.chosen.count[:], 16)
    chance.shuffle(hidden)
    for player, count in zip(others, unknown, strict=True):
        for _ in range(count):
            player.hand.count[hidden.pop()] += 1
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
        player.count[:] = [kinds.count(kind) for kind in range(abroasta_state.KINDS)]
        abroasta_cards.sort_hand(player, sum(1 << kind for kind in set(kinds)), table.centre)
        player.reach, player.reach_pile, player.lands_at = (
            chance.randrange(14),
            chance.randrange(2),
            chance.getrandbits(62),
        )
    if isinstance(view, SlapView):  # only the glance may be known
        table.centre.pile_size[:] = [chance.randrange(1, 30) for _ in table.centre.pile_size]
        table.glance.pile[:] = chance.sample(range(64), 64)


def with_the_unknown_changed(name, view, chance):
    changed = copy_of(view)
    {"shiesta": reshuffle_shiesta, "abroasta": reshuffle_abroasta}[name](changed, chance)
    match = changed._state.match
    match.cards.state, match.timing.state = chance.getrandbits(63), chance.getrandbits(63)
    for seat in set(range(view.players)) - {view.seat}:
        match.seats[seat].stream.state, match.seats[seat].memory[0] = chance.getrandbits(63), chance.random()
        match.seats[seat].agent.traits[0] = chance.random()
    return changed


@GAMES
@settings(max_examples=25)
@given(data=st.data())
def test_no_view_shows_hidden_cards_and_no_strategy_uses_them(name, data):
    lineup = data.draw(lineups(name))
    game, chance, views = lineup.game, random.Random(lineup.seed), []

    def spying(decision, answer):
        def spy(view):
            views.append((decision, copy_of(view)))
            return answer(view)

        return spy

    first, second = game.decisions
    usual_second = (lambda view: view.random_member(view.legal)) if name == "shiesta" else (lambda view: 0)
    functions = {first.name: spying(first, game.strategy("random")), second.name: spying(second, usual_second)}
    spy = replace(lineup.entrants[0], strategy=Strategy(name, functions), options=game.traits, given={})
    seated = (*lineup.entrants[1:], spy)
    Worker(replace(lineup, entrants=seated, in_python=frozenset([len(seated) - 1]))).play(1, 1)

    built_in = [read_spec(game, spec, Path()) for spec in SPECS[name]]
    assert {each.strategy for each in built_in} == set(game.strategies)
    for decision, view in views[:2] + views[-1:] + chance.sample(views, min(3, len(views))):
        changed = with_the_unknown_changed(name, view, chance)
        assert everything_shown(changed) == everything_shown(view)
        for each in built_in:
            if decision.name in each.strategy.functions:
                assert compiled_answer(game, each, decision, changed) == compiled_answer(game, each, decision, view)


@GAMES
@settings(max_examples=10)
@given(data=st.data())
def test_plain_python_plays_the_same_games(name, data):
    lineup = data.draw(lineups(name))
    compiled = Worker(lineup).play(1, 1)
    plain = Worker(replace(lineup, in_python=frozenset(range(lineup.conditions.players)))).play(1, 1)
    assert (plain.scores.tolist(), plain.outcomes.tolist()) == (compiled.scores.tolist(), compiled.outcomes.tolist())


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("shiesta", {"players": 64, "decks": 16}),
        ("shiesta", {"players": 2, "decks": 16, "rules": {"hand_size": 20, "table_size": 10}}),
        ("shiesta", {"players": 64, "preset": "shithead"}),
        ("abroasta", {"players": 64, "decks": 16, "rules": {"penalty": 1000}}),
        ("abroasta", {"players": 2, "decks": 16, "rules": {"target": 10_000}}),
    ],
)
@pytest.mark.parametrize("command", [simulator.run, simulator.compare])
def test_the_limits_work(command, game, options):
    result = command(game, ["tactician", "random"], games=64, seed=1, **options)
    table = result.table
    assert result.unfinished < result.games
    assert (table.win_rate * table.get("seats_played", result.games)).sum() == pytest.approx(64 - result.unfinished)
    assert ((table.mean_score_low >= 0) & (table.mean_score_low <= table.mean_score)).all()


@GAMES
def test_the_cards_do_not_depend_on_the_strategies(name):
    def cards(specs):
        moves = simulator.replay(name, specs, players=3, seed=5, deal=9).document["moves"]
        dealt = [move["hand"] + move.get("face_down", []) for move in moves if move["event"] == "dealt"]
        return dealt[:9], [move["cards"] for move in moves if move["event"] == "drew"][:15]

    assert cards(["random"]) == cards(["tactician", "lowest"])


@pytest.mark.parametrize(
    ("name", "specs", "options", "lengths"),
    [
        ("shiesta", SPECS["shiesta"], {}, [65123, 6592, 3196, 5646, 3815, 2824, 7454, 3849]),
        ("shiesta", SPECS["shiesta"], {"preset": "palace"}, [93565, 459, 96, 2241, 21, 6, 2990, 24]),
        ("abroasta", SPECS["abroasta"], {}, [3300, 50865, 45902, 13900, 43172, 44715]),
    ],
)
def test_a_seeds_games_stay_the_same_within_an_engine_version(name, specs, options, lengths):
    """If this fails, raise the game's `engine`, and record the new totals."""
    result = simulator.run(name, specs, games=500, seed=1, **options)
    totals = [result.length_counts] + [each["score_counts"] for each in result.document["entrants"]]
    assert result.engine == 1
    assert [sum(int(value) * count for value, count in counts.items()) for counts in totals] == lengths
