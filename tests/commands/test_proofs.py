"""What `advise` proves, against an independent solver, and how it says so."""

import itertools
import shlex
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from simulator.commands.advise.evaluator import DecisionPoint, Evaluator, rank_moves
from simulator.commands.advise.proofs import main_lines, with_proofs
from simulator.envs.stepping import with_compiled_rules
from simulator.errors import BadInput
from simulator.execution.driver import AS_GIVEN
from simulator.execution.jobs import Lineup
from simulator.games.game import new_state
from simulator.games.shiesta import GAME, Holding, position
from simulator.games.shiesta.endgame import proved_moves
from simulator.games.shiesta.narration import write_cards
from simulator.games.specs import read_spec
from simulator.games.table_config import read_config
from tests.commands.test_advise import advise, by_move
from tests.games.shiesta.mixtures import mixture
from tests.games.shiesta.solver import Solver, World
from tests.helpers import cli

pytestmark = pytest.mark.slow

COACH = GAME.coach()
SEVEN_OR_LOWER = {"preset": "shithead", "rules": {"glass": 3, "low": 7, "low_reverses": False, "skip": 8}}
JACK_SWAPS = '''"""A jack swaps hands, and a card goes on its own rank."""
def may_lay(table, seat, rank, usual):
    return usual or rank == table.top

def after_lay(table, seat, rank, count):
    if rank == 11 and table.hand_size(seat) and table.hand_size(table.after(seat)):
        table.swap_hands(seat, table.after(seat))
'''


def evaluator_at(players, by, preset=None, rules=None):
    config = with_compiled_rules(GAME, read_config(GAME, players, 1, rules, preset))
    return Evaluator(COACH, Lineup(GAME, config, (read_spec(GAME, "saver", Path()),) * players, AS_GIVEN, 1), by)


def deck_of(evaluator):
    state = new_state(GAME, evaluator.lineup.config)
    return list(state.rules.fresh_stock[: state.rules.cards])


def ranked_at(evaluator, typed):
    """The point and its ranked moves, or None if the position cannot arise."""
    try:
        state = COACH.read_position(evaluator.lineup.config, typed | {"turn": 2})
    except BadInput:
        return None
    point = with_proofs(evaluator, DecisionPoint(state, COACH.moves(state), range(state.match.players)))
    return point, rank_moves(evaluator, point, evaluator.compare(point, 1, 2))


def answer_of(point, text):
    (move,) = (move for move in point.moves if move.text == text)
    return move.answers[0] if move.answers else None


def check_open_endgames(evaluator, solver, random, count, most_cards, depth):
    """Check random endgames without unknown cards, and return how often each result was proved."""
    results, players = Counter(), evaluator.lineup.config.players
    for _ in range(20 * count):
        cards = iter(random.sample(deck := deck_of(evaluator), len(deck)))
        hands = [tuple(sorted(itertools.islice(cards, random.randint(1, most_cards)))) for _ in range(players)]
        pile = tuple(itertools.islice(cards, random.choice([0, 0, 1])))
        me, *other = map(write_cards, hands)
        if not (found := ranked_at(evaluator, {"me": me, "other": other, "pile": write_cards(pile)})):
            continue
        (point, ranked), worlds = found, [World(tuple((hand, (), ()) for hand in hands), pile)]
        lines = main_lines(evaluator, point)
        for each in ranked:
            move, where = answer_of(point, each.move), (hands, pile, each.move)
            turns = min(each.turns - 1, depth) if each.proved else depth
            assert not any(turns and solver.proves(worlds, move, result, turns) for result in ("win", "loss")), where
            assert not each.proved or solver.proves(worlds, move, each.proved, each.turns), where
            results[each.proved] += 1
        assert all(len(line) == point.proofs[move].turns for move, line in lines.items())
        order = [{"win": 0, None: 1, "loss": 2}[each.proved] for each in ranked]
        assert order == sorted(order)
        results["positions"] += 1
        if results["positions"] == count:
            break
    return results


def test_500_open_endgames_agree_with_an_independent_solver():
    """Each proof holds and is the shortest, and nothing that is forced within 13 turns goes unproved."""
    random, results = Random(1), Counter()
    tables = [{}, SEVEN_OR_LOWER, *({"preset": name} for name in GAME.presets)]
    burning = {"without": "none", "hand_size": 3, "four_burns": True}
    tables += [{"rules": mixture(random) | burning} for _ in range(25 - len(tables))]
    for table, by in zip(tables, itertools.cycle(["win", "loss"])):
        evaluator = evaluator_at(2, by, **table)
        results += check_open_endgames(evaluator, Solver(evaluator.lineup.config.rules, by), random, 20, 4, 13)
    assert results["positions"] == 500 and min(results["win"], results["loss"]) > 200 and results[None] > 0


@pytest.mark.parametrize("by", ["win", "loss"])
@pytest.mark.parametrize("preset", [None, "karma"])
def test_three_players_agree_with_it_too(preset, by):
    evaluator = evaluator_at(3, by, preset)
    results = check_open_endgames(evaluator, Solver(evaluator.lineup.config.rules, by), Random(2), 25, 2, 9)
    assert min(results["win"], results["loss"]) > 2


def test_proofs_follow_custom_rules():
    def swap_hands(referee, seat, rank):
        one, other = referee.seats
        if rank == 11 and one.hand and other.hand:
            one.hand, other.hand = other.hand, one.hand

    Path("jack_swaps.py").write_text(JACK_SWAPS)
    evaluator = evaluator_at(2, "win", rules={"custom": "jack_swaps.py", "without": "4+5+6+8+Q"})
    solver = Solver(evaluator.lineup.config.rules | {"equal": True}, "win", swap_hands)
    results = check_open_endgames(evaluator, solver, Random(3), 40, 3, 13)
    assert min(results["win"], results["loss"]) > 15


@pytest.mark.parametrize(("players", "preset"), [(2, None), (2, "karma"), (2, "palace"), (3, "shithead")])
def test_with_unknown_cards_a_proof_holds_for_one_plan_in_every_arrangement(players, preset):
    """The search may miss a proof, since it allows some arrangements that cannot be. It must find nine in ten."""
    random, results, by = Random(4), Counter(), "win" if players == 2 else "loss"
    evaluator = evaluator_at(players, by, preset, {"hand_size": 1, "table_size": 1, "without": "4+6+8+J+Q"})
    solver = Solver(evaluator.lineup.config.rules, by)
    for _ in range(80):
        cards = iter(random.sample(deck := deck_of(evaluator), len(deck)))
        stock = random.random() < 0.15
        seats = [
            [
                [next(cards) if random.random() < 0.6 or not seat else 0 for _ in range(random.randint(stock, 2))],
                [next(cards)] if (has_row := stock or random.random() < 0.15) else [],
                [0] * (has_row or random.random() < 0.4),
            ]
            for seat in range(players)
        ]
        pile = [0] * (random.random() < 0.4) + [next(cards)] if random.random() < 0.7 else []
        unknown = [*itertools.chain(*itertools.chain(*seats)), *pile].count(0) + stock
        pool = list(itertools.islice(cards, unknown + random.randint(0, 1)))
        me, *other = (" / ".join(map(write_cards, zones)) for zones in seats)
        typed = {"me": me, "other": other, "pile": write_cards(pile), "stock": int(stock), "gone": write_cards(cards)}
        if unknown > 4 or not all(map(any, seats)) or not (found := ranked_at(evaluator, typed)):
            continue
        worlds = list({arranged(seats, pile, stock, each) for each in itertools.permutations(pool, unknown)})
        for each in found[1]:
            move = answer_of(found[0], each.move)
            assert not each.proved or solver.proves(worlds, move, each.proved, each.turns), (typed, each.move)
            results[each.proved] += 1
            results["missed"] += not each.proved and solver.proves(worlds, move, "win", 7)
    assert min(results["win"], results["loss"], results[None]) > 2 and results["missed"] <= results["win"] / 10


def arranged(seats, pile, stock, cards):
    cards = iter(cards)
    seats = tuple(tuple(tuple(sorted(card or next(cards) for card in zone)) for zone in zones) for zones in seats)
    return World(seats, tuple(card or next(cards) for card in pile), tuple(cards)[:stock])


@pytest.mark.parametrize(
    ("me", "known", "either", "move"), [((3, 5, 7, 9), (6, 8), (10, 13), 3), ((2, 7, 10, 13), (5, 10), (6, 11), 2)]
)
def test_a_win_that_needs_a_hidden_card_to_be_known_is_not_proved(me, known, either, move):
    """Whichever the other's last card is, some plan wins after this move, but no one plan wins against both."""
    evaluator = evaluator_at(2, "win")
    gone = (Counter(deck_of(evaluator)) - Counter(me + known + either)).elements()
    typed = {"me": write_cards(me), "other": [write_cards([*known, 0])], "gone": write_cards(gone)}
    assert {each.move: each.proved for each in ranked_at(evaluator, typed)[1]}[str(move)] is None
    solver = Solver(evaluator.lineup.config.rules, "win")
    worlds = [World(((me, (), ()), (tuple(sorted([*known, card])), (), ())), ()) for card in either]
    assert all(solver.proves([world], (move, 1), "win", 21) for world in worlds)
    assert not solver.proves(worlds, (move, 1), "win", 21)


def test_a_forced_win_leads_with_its_line():
    document = advise("4 9 K A", other="2 4 7", games=1, **SEVEN_OR_LOWER)
    best = document["moves"][0]
    assert (best["move"], best["proved"], best["turns"], best["loss_rate_high"]) == ("9", "win", 7, 0)
    assert (best["line"][:2], best["line_players"][:2], len(best["line"])) == (["9", "2"], [0, 1], 7)
    assert document["finding"].startswith(
        "Play 9: you win by force, within 7 turns. Against the longest defence: you 9,"
    )


def test_a_forced_loss_comes_last_and_is_said():
    document = advise("5 7 7 A", other="3 6 K", seen="5 7 7 A", against="master", games=10, **SEVEN_OR_LOWER)
    assert [(each["proved"], each["verdict"]) for each in document["moves"]] == [
        ("win", "best"),
        *[("loss", "worse")] * 3,
    ]
    assert document["moves"][0]["move"] == "A" and "would lose by force" in document["finding"]
    assert document["why"][0].startswith("It needs the right follow-up: playing on as saver would, you missed")


@pytest.mark.parametrize(("turn", "proved"), [(14, "win"), (15, None)])
def test_a_proof_must_end_within_max_turns(turn, proved):
    rules = SEVEN_OR_LOWER["rules"] | {"max_turns": 20}
    assert (
        by_move(advise("4 9 K A", other="2 4 7", turn=turn, games=1, preset="shithead", rules=rules))["9"]["proved"]
        == proved
    )


def test_a_rule_that_draws_a_number_spoils_a_proof():
    Path("toss.py").write_text(
        '"""After a king, a coin may give the pile back."""\n'
        "def after_lay(table, seat, rank, count):\n"
        "    if rank == 13 and table.random_below(1000) == 0:\n        table.take_pile(seat)\n"
    )
    assert [
        by_move(advise("5 K", other="9", games=4, rules=rules))["K"]["proved"] for rules in ({}, {"custom": "toss.py"})
    ] == ["win", None]


def test_more_unknown_cards_than_a_bag_can_count_are_not_searched():
    assert [each["proved"] for each in advise("3 K", other="?200", decks=5, games=2)["moves"]] == [None, None]


def test_what_a_hand_lacks_can_make_a_proof():
    unproved, proved = (advise("5 K", other="?2", games=50, lacks=text)["moves"][0] for text in (None, "1: A 2 3 10"))
    assert (unproved["proved"], proved["proved"], proved["line"]) == (None, "win", ["K", "pick up", "5"])


def test_only_a_proof_is_shown_as_0_or_100_percent():
    options = shlex.split("advise shiesta --against saver --afterwards saver --games 50 --seed 1")
    unproved, proved = (
        cli(*options, "--me", "4 4 5 5 6 6 8 8 9 J Q / 4 5 6 / ?3", "--other", other).stdout
        for other in ("/ 2 10 A / ?3", "A")
    )
    assert "0.0%" not in unproved and " 0%" not in unproved
    assert " 0%" in proved and "proved" in proved


def test_a_strategy_gets_the_same_proofs_whatever_the_hidden_cards():
    views = (position("3 K", others=[Holding("?3", "5 6 8", "?3")], seed=seed) for seed in range(3))
    assert [proved_moves(view, False, 100).tolist() for view in views] == [[[13, 1, 0], [3, 1, 2]]] * 3
