"""What each action does, and that no sequence of actions makes a game unsound."""

import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.execution.checking.differential import DifferentialCheck
from simulator.execution.driver import ROTATING
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.games import NOBODY, UNSEEN, Event, abroasta, shiesta
from simulator.games.shiesta import EventKind, Holding, Lay, position
from simulator.games.shiesta.cards import has_left, is_out
from simulator.games.shiesta.engine import make_move
from simulator.games.shiesta.events import conceal
from simulator.games.shiesta.narration import cards_in
from simulator.games.shiesta.state import DECIDED
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from tests.helpers import ROOT, examples, write

OTHERS = [Holding("6 9 Q", seen="6 9"), Holding("5 K"), Holding("J")]


def after(action, hand="4 8 8", others=OTHERS, rules=None, **more):
    """Return the state after seat 0 lays a 4 under a rule that takes this action."""
    file = write("rule.py", f"def after_lay(table, seat, rank, count):\n    {action}\n")
    state = position(hand, others=others, rules={"custom": file, "hand_size": 2, **(rules or {})}, **more)._state
    make_move(state, Lay(4, 1))
    return state


def hands(state, zone="hand"):
    return [" ".join(cards_in(getattr(player, zone))) for player in state.players[: state.match.players]]


@pytest.mark.parametrize(
    ("action", "rules", "next_seat"),
    [
        ("pass", {}, 1),
        ("table.skip(); table.skip()", {}, 3),
        ("table.next_seat = 3; table.skip()", {}, 0),
        ("table.next_seat += 1", {}, 2),
        ("table.next_seat = table.memory[5]", {}, 0),
        ("table.skip(); table.reverse()", {}, 3),
        ("table.reverse(); table.skip()", {}, 2),
        ("table.reverse(); table.burn()", {}, 3),
        ("table.burn()", {"burn_again": True}, 0),
        ("table.next_seat = 3; table.discard(3, 11, 1)", {"play_out": True}, 0),
    ],
)
def test_who_is_next(action, rules, next_seat):
    assert after(action, rules=rules).match.seat == next_seat


@pytest.mark.parametrize(
    ("action", "held", "seen"),
    [
        ("table.take_pile(2)", ["8 8", "6 9 Q", "2 4 5 K", "J"], ["", "6 9", "2 4", ""]),
        ("table.swap_hands(0, 1)", ["6 9 Q", "8 8", "5 K", "J"], ["6 9", "", "", ""]),
        ("table.discard(1, 9, 1)", ["8 8", "6 Q", "5 K", "J"], ["", "6", "", ""]),
        ("table.draw(1, 3)", ["8 8", "6 9 Q", "5 K", "J"], ["", "6 9", "", ""]),
        # The others cannot tell which card was given, so both leave the same `seen`.
        ("table.give(1, 3, 6, 1)", ["8 8", "9 Q", "5 K", "6 J"], ["", "", "", ""]),
        ("table.give(1, 3, 12, 1)", ["8 8", "6 9", "5 K", "J Q"], ["", "", "", ""]),
    ],
)
def test_where_the_cards_go(action, held, seen):
    state = after(action, pile="2")
    assert (hands(state), hands(state, "seen")) == (held, seen)


def test_a_card_that_is_given_is_shown_only_to_the_two():
    for kind in (EventKind.GAVE, EventKind.RECEIVED):
        shown = [conceal(None, seat, Event(kind, 1, 9, 2)) for seat in (0, 1)]
        assert [(each.what, each.amount) for each in shown] == [(0, 2), (9, 2)]
        assert shown[0].kind != UNSEEN


def test_players_draw_up_from_the_hooks_seat_and_then_go_out():
    state = after("table.discard(0, 8, 2); table.discard(2, 5, 1); table.discard(3, 11, 1)", stock="7 7 7")
    assert (hands(state), state.match.winner) == (["7 7", "6 9 Q", "7 K", ""], 3)
    assert state.centre.last_turn == DECIDED


def test_a_seat_that_is_out_takes_no_cards():
    actions = "table.take_pile(0); table.swap_hands(0, 1); table.give(1, 0, 6, 1); table.next_seat = 0"
    state = after(actions, hand="4", rules={"play_out": True})
    assert (hands(state)[:2], state.match.seat, state.match.winner) == (["", "6 9 Q"], 1, 0)


def test_no_hook_follows_the_end_of_the_game():
    assert after("1 / 0", hand="4").match.winner == 0


def test_an_attack_calls_after_pick_up_first_and_each_file_has_its_memory():
    text = """
        def after_pick_up(table, seat, size):
            table.memory[0], table.memory[1], table.memory[2] = seat, size, table.next_seat

        def after_lay(table, seat, rank, count):
            table.memory[3] = table.memory[1] + rank
            table.skip()
    """
    files = [write(name, text) for name in ("first.py", "second.py")]
    state = position("3 8", pile="5 6", others=OTHERS, rules={"custom": files})._state
    make_move(state, Lay(3, 1))
    assert [each.memory[:4] for each in state.match.custom.of[:3]] == [[1, 2, 2, 5], [1, 2, 2, 5], [0] * 4]
    assert (state.match.seat, state.match.winner) == (0, NOBODY)


def test_files_apply_in_the_order_given():
    yes = write("yes.py", "def may_lay(table, seat, rank, usual):\n    return usual or rank == 4")
    flip = write("flip.py", "def may_lay(table, seat, rank, usual):\n    return not usual")
    views = [position("4 5 K", pile="9", rules={"custom": files}) for files in ([yes, flip], [flip, yes])]
    assert [list(view.legal) for view in views] == [[5], [4, 5]]
    assert 4 not in views[1].legal_on(9)


CHAOS = """
    def may_lay(table, seat, rank, usual, salt=0, share=3):
        return usual != ((salt + rank * 7 + table.turn + table.in_hand(table.after(seat), rank)) % 10 < share)

    def act(table):
        for _ in range(table.random_below(3)):
            action, one, other = table.random_below(12), table.random_below(table.players), table.after(table.seat)
            rank = 2 + table.random_below(14)
            count = table.random_below(table.in_hand(one, rank) + 1)
            if action == 0:
                table.next_seat = one
            elif action == 1:
                table.skip()
            elif action == 2:
                table.reverse()
            elif action == 3:
                table.burn()
            elif action == 4:
                table.take_pile(one)
            elif action == 5:
                table.draw(one, rank // 4)
            elif action == 6:
                table.swap_hands(one, other)
            elif action == 7:
                for each in range(2, 16):
                    table.discard(one, each, table.in_hand(one, each))
            elif action < 10:
                table.give(one, other, rank, count)
            else:
                table.discard(one, rank, count)

    def after_lay(table, seat, rank, count):
        act(table)

    def after_pick_up(table, seat, size):
        act(table)

    def starter(table, usual):
        return table.random_below(table.players)
"""


def is_sound(state):
    """Return whether every card is there once, `seen` is true, and the order of play holds those who have cards."""
    centre, players = state.centre, state.players[: state.match.players]
    if not centre.turn:
        return True
    loose = [*state.stock[: centre.stock_size], *(rank for p in players for rank in p.face_down[: p.face_down_size])]
    bags = [centre.pile, centre.gone, *(bag for each in players for bag in (each.hand, each.face_up))]
    cards = [loose.count(rank) + sum(bag.count[rank] for bag in bags) for rank in range(16)]
    gone_out = [has_left(state, seat) for seat in range(len(players))]
    return (
        cards == state.rules.deck.count[:]
        and all(seen <= held for each in players for seen, held in zip(each.seen.count, each.hand.count, strict=True))
        and gone_out.count(False) == centre.still_in
        and (centre.last_turn == DECIDED or (gone_out == [*map(is_out, players)] and not gone_out[state.match.seat]))
        and not (centre.stock_size and any(sum(each.hand.count) < state.rules.hand_dealt for each in players))
    )


TABLES = st.fixed_dictionaries(
    {
        "players": st.integers(2, 5),
        "preset": st.sampled_from([None, *shiesta.GAME.presets]),
        "rules": st.fixed_dictionaries(
            {"max_turns": st.just(80), "chaos.salt": st.integers(0, 9), "chaos.share": st.sampled_from([0, 3, 10])},
            optional={"table_size": st.integers(0, 2), "special_lead": st.just(False), "hand_with_face_up": st.just(1)},
        ),
    }
)


@pytest.mark.slow
@examples(12)
@given(table=TABLES, seed=st.integers(0, 999))
def test_random_actions_keep_every_invariant(table, seed):
    rules = table["rules"] | {"custom": write("chaos.py", CHAOS)}
    simulator.check_game("shiesta", **table | {"rules": rules}, deals=1, seed=seed, holds=is_sound, has_secrets=False)

    game = shiesta.GAME
    config = read_config(game, table["players"], None, rules, table["preset"])
    entrants = tuple(read_spec(game, "random", Path()) for _ in range(config.players))
    plain = Lineup(game, config, entrants, ROTATING, seed, counts_events=True)
    compiled = Simulation(replace(plain, config=DifferentialCheck(game, [], strict=True).config(config)))
    expected, rows = Simulation(plain).play(1, 3, True), compiled.play(1, 3, True)
    assert (rows.outcomes.tolist(), rows.details.tolist()) == (expected.outcomes.tolist(), expected.details.tolist())
    for deal in range(1, 40):
        compiled.play(deal, 1)
        assert is_sound(compiled.state)


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 3, 10])
def test_built_in_players_play_on(share):
    rules = {"custom": write("chaos.py", CHAOS), "chaos.share": share, "max_turns": 200}
    players = ["tactician", "veteran", "master", "planner:rollouts=2"]
    assert simulator.run("shiesta", players, rules=rules, games=40, seed=1, workers=1, strict=True).games == 40


@pytest.mark.slow
@pytest.mark.parametrize("allows", [True, False])
def test_abroastas_players_play_on_and_an_endless_game_is_unfinished(allows):
    text = """
        def may_build(table, rank, top, usual, allows=True):
            return allows

        def round_score(table, seat, usual, allows):
            return usual if allows else -(seat == table.finisher)
    """
    rules = {"custom": write("extreme.py", text), "extreme.allows": allows, "target": 20}
    result = simulator.run("abroasta", ["tactician", "veteran", "master"], rules=rules, games=20, seed=1, workers=1)
    assert result.unfinished == (0 if allows else 20)
    simulator.check_game("abroasta", players=3, rules=rules, deals=1)


@pytest.mark.slow
def test_a_game_in_which_nothing_may_be_laid_meets_max_turns():
    rules = {"custom": write("never.py", "def may_lay(table, seat, rank, usual):\n    return False"), "max_turns": 50}
    assert simulator.run("shiesta", ["tactician", "master"], rules=rules, games=10, seed=1).unfinished == 10


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted((ROOT / "examples/rules").glob("*.py")), ids=lambda path: path.stem)
def test_each_example_is_sound_compiles_and_changes_the_game(example):
    game = abroasta.GAME if "abroasta" in example.read_text() else shiesta.GAME
    table = {"preset": "shithead"} if game is shiesta.GAME else {"rules": {"target": 1}}
    rules = table.get("rules", {}) | {"custom": example}
    holds = is_sound if game is shiesta.GAME else None
    simulator.check_game(game.name, **table | {"rules": rules}, deals=1, holds=holds)
    result = simulator.sweep(game.name, vary={"custom": ["none", example]}, **table, games=200, seed=1, strict=True)
    assert len({str(cell["entrants"]) for cell in result.document["cells"]}) == 2


@pytest.mark.slow
def test_a_copy_keeps_the_memory_and_a_determinization_draws_other_numbers():
    text = "def starter(table, usual):\n    table.memory[63] += 1 + table.random()\n    return usual"
    rules = {"custom": write("counts.py", text), "swap": False}
    state = simulator.new_game("shiesta", rules=rules, seed=1)
    copies = state.copy(), pickle.loads(pickle.dumps(state)), state.determinize(0, 1), state.dealt_again(1)
    own, others = state.record.match.custom.of[0], [each.record.match.custom.of[0] for each in copies]
    assert own.memory[63] > 1
    assert {each.memory[63] for each in others} == {own.memory[63]}
    assert [each.stream.state == own.stream.state for each in others] == [True, True, False, True]
    assert str(state) == str(simulator.new_game("shiesta", rules={"swap": False}, seed=1))
