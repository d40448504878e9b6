"""The shared invariant test passes for the built-in games. test_crazy_eights.py shows that it can fail."""

from collections import Counter

import pytest

import simulator


def cards_of(bag):
    return [rank for rank, count in enumerate(bag.count) for _ in range(count)]


def has_every_shiesta_card(state):
    cards = cards_of(state.centre.pile) + cards_of(state.centre.gone) + state.stock[: state.centre.stock_size]
    for player in state.players[: state.match.players]:
        row = player.face_up if state.centre.turn else player.row
        cards += cards_of(player.hand) + cards_of(row) + player.face_down[: player.face_down_size]
    return sorted(cards) == cards_of(state.rules.deck)


def has_every_abroasta_card(state):
    cards = Counter({rank: state.centre.laid[rank] for rank in range(1, 14)})
    for player in state.players[: state.match.players]:
        cards.update({rank: player.count[rank] for rank in range(1, 14)})
    return cards == dict.fromkeys(range(1, 14), 4 * state.rules.decks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("players", "preset", "rules"),
    [
        (2, None, ""),
        (4, "palace", "swap_seen=true starter=face_up"),
        (5, "shithead", "jokers=2 stock_try=true face_up_pickup=true hand_with_face_up=true"),
    ],
)
def test_shiesta(players, preset, rules):
    rules = [*rules.split(), "max_turns=300"]
    assert (
        simulator.check_game("shiesta", players=players, preset=preset, rules=rules, holds=has_every_shiesta_card) > 50
    )


@pytest.mark.slow
@pytest.mark.parametrize(("players", "spec"), [(2, "lowest"), (5, "lowest:eye=0.5")])
def test_abroasta(players, spec):
    table = {"players": players, "strategies": spec, "rules": {"target": 20}, "has_secrets": players > 2}
    assert simulator.check_game("abroasta", deals=2, holds=has_every_abroasta_card, **table) > 50
