"""`mcts` searches any game that can be stepped, for its goal, without seeing what is hidden."""

import json
import pickle
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.commands.common import search_budget
from simulator.games import abroasta, find_game, registry
from simulator.games.table_config import read_config
from simulator.jit.calls import words_of
from simulator.search.moves import MAX_MOVES
from tests.games.hidden import with_the_unknown_changed
from tests.games.high_card import HighCard
from tests.games.setups import lineups
from tests.helpers import ROOT, cli, cli_json, examples, figures
from tests.search import puzzles
from tests.search.puzzles import HIGH_SCORE, LIKELY_WIN, SAFE, Puzzles

GAMES = pytest.mark.parametrize("name", ["shiesta", "abroasta"])


@pytest.fixture(scope="module", autouse=True)
def registered():
    for name in ("shiesta", "abroasta"):
        registry.find_game(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "REGISTERED", dict(registry.REGISTERED))
        simulator.register_game(Puzzles())
        simulator.register_game(HighCard())
        yield


def answers(spec, players, **rules):
    """Count the first moves that a strategy makes in 20 deals."""
    deals = (simulator.new_game("puzzles", players=players, rules=rules, seed=1, deal=deal) for deal in range(1, 21))
    return Counter(state.ask(spec) for state in deals)


def random_states(lineup):
    """Yield a game at the line-up's table at each of its first 150 decisions, in random play."""
    config, chance = lineup.config, random.Random(lineup.seed)
    specs = [each.as_typed for each in lineup.entrants]
    state = simulator.new_game(lineup.game.name, specs, decks=config.decks, rules=config.rules, seed=lineup.seed)
    for _ in range(150):
        if not state.is_over:
            yield state
            state.apply(chance.choice(state.legal_moves()))


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1, 1000])
@pytest.mark.parametrize(("goal", "best"), [("win", LIKELY_WIN), ("survive", SAFE), ("score", HIGH_SCORE)])
def test_it_plays_for_its_goal_at_any_scale_and_never_stalls(goal, best, unit):
    assert answers(f"mcts:iterations=600,goal={goal}", 3, stones=0, unit=unit) == {best: 20}


@pytest.mark.slow
def test_by_default_it_avoids_the_loss_only_where_losses_matter():
    assert answers("mcts:iterations=600", 3, stones=0, fears_loss=1) == {SAFE: 20}
    assert SAFE not in answers("mcts:iterations=600", 3, stones=0)


@pytest.mark.slow
def test_more_iterations_find_what_random_rollouts_miss():
    def wins(iterations):
        specs = [f"mcts:iterations={iterations}", "perfect"]
        return simulator.run("puzzles", specs, games=100, seed=1, workers=1, quiet=True).entrants.win_rate[0]

    assert wins(10) < 0.25
    assert wins(3000) == 0.5  # every game that it starts, which is all that perfect play wins


@pytest.mark.slow
@GAMES
@examples(10)
@given(data=st.data())
def test_a_game_lists_just_its_legal_moves(name, data):
    moves = np.zeros(2 * MAX_MOVES, np.int64)
    for state in random_states(data.draw(lineups(name))):
        step = state.game.decisions[state.record.match.decision]
        size, count = len(words_of(step.example)), step.list_moves(state.view, moves)
        assert sorted(moves[: size * count].reshape(count, size).tolist()) == sorted(map(words_of, state.legal_moves()))


def change_what_is_no_card(record, chance):
    """Change the others' reaction times in Abroasta, and in the slap the true sizes of the free piles."""
    for seat in set(range(record.match.players)) - {record.match.seat}:
        record.match.seats[seat].agent.traits[0] = chance.random()
    for pile in record.perceived.pile[: record.perceived.piles * (record.match.decision == abroasta.SLAP)]:
        record.centre.pile_size[pile] = chance.randrange(1, 30)


@pytest.mark.slow
@GAMES
def test_its_move_does_not_depend_on_what_is_hidden(name):
    chance, moves = random.Random(1), set()
    for deal in range(1, 4):
        rules = {"target": 20} if name == "abroasta" else {"max_turns": 80}
        state = simulator.new_game(name, players=3, rules=rules, seed=1, deal=deal)
        while not state.is_over:
            changed = state.copy()
            changed.record = with_the_unknown_changed(name, state.view, chance, players_too=False)._state
            if name == "abroasta":
                change_what_is_no_card(changed.record, chance)
            move = state.ask("mcts:iterations=40")
            assert changed.ask("mcts:iterations=40") == move
            moves.add((state.decision, move))
            state.apply(move)
    assert len(moves) > 15
    assert len({decision for decision, _ in moves}) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("name", "rules", "games"), [("shiesta", {}, 100), ("abroasta", {"target": 20}, 200)])
def test_it_beats_random_play(name, rules, games):
    table = {"players": 3, "rules": rules, "games": games, "seed": 1, "workers": 1, "quiet": True}
    result = simulator.run(name, ["mcts:iterations=100", "random"], **table)
    assert result.entrants.win_rate[0] > 1 / 3 + 3 * (2 / 9 / games) ** 0.5  # par and 3 s.e.


@pytest.mark.slow
def test_in_hearts_it_takes_few_points_and_fewer_with_more_iterations():
    def points(iterations):
        table = {"players": 4, "rules": {"passing": False}, "games": 500, "seed": 1, "workers": 1, "quiet": True}
        specs = [f"mcts:iterations={iterations}", "random"]
        return simulator.run(str(ROOT / "examples/games/hearts.py"), specs, **table).entrants.mean_score[0]

    usual = points(200)
    assert usual < 2.8 + 2 * 0.24  # the standard error is 0.24, and a random seat takes 6.6
    assert points(8) > usual + 0.5


@pytest.mark.slow
def test_one_seed_gives_one_result_on_any_workers_and_in_plain_python():
    def played(**how):
        table = {"players": 2, "rules": {"max_turns": 25, "play_out": True}, "games": 4, "seed": 1, "events": True}
        return figures(simulator.run("shiesta", ["mcts:iterations=12", "saver"], quiet=True, **table, **how))

    assert played(workers=1) == played(workers=2) == played(workers=1, no_jit=True)


@pytest.mark.slow
def test_it_is_the_expert_of_a_game_without_a_better_one():
    table = ["puzzles", "--players", 2, "--vary", "stones=9,10", "--games", 2000, "--seed", 1, "--workers", 1]
    document = cli_json("effect", *table, "-s", "timid", "--no-save")
    assert (document["expert"], document["cells"][0]["expert_games"]) == ("mcts", 1000)
    assert document["cells"][0]["measures"]["skill"]["low"] > 0.4
    without = cli_json("effect", *table, "--expert", "none", "--out", "out")
    assert without["expert"] is None
    assert "skill" not in without["cells"][0]["measures"]
    assert cli_json("replay", "out", "--cell", 2, "--game", 1)["scores"] == [0, 1]  # so the folder keeps having none


@pytest.mark.slow
def test_without_a_number_of_games_it_plays_a_hundredth_of_the_usual():
    assert simulator.run("puzzles", ["mcts:iterations=4", "timid"], workers=1, quiet=True).games == 1_000


def test_its_work_grows_with_the_iterations_and_with_the_square_of_the_length():
    game = find_game("puzzles")

    def work(stones, iterations):
        config = read_config(game, 2, None, {"stones": stones}, None)
        return game.tree_search.work_for(config, {"iterations": iterations})

    assert work(10, 300) == 3 * work(10, 100) > 0
    assert 1.5 * 4 < work(96, 1) / work(24, 1) < 4**2


@pytest.mark.slow
def test_its_default_games_go_by_its_work(monkeypatch):
    game, table = find_game("puzzles"), {"players": 2, "seed": 1, "workers": 1}
    work = game.tree_search.work_for(read_config(game, 2, None, None, None), {"iterations": 20})
    monkeypatch.setattr(search_budget, "BUDGET", 120 * work)
    one, both = (
        simulator.run("puzzles", ["mcts:iterations=20", other], **table) for other in ("timid", "mcts:iterations=20")
    )
    assert (one.games, both.games) == (120, 60)
    assert simulator.run("puzzles", ["mcts:iterations=20", "timid"], games=500, **table).games == 500

    words = ["effect", "puzzles", "--players", 2, "--vary", "unit=1,2", "--expert", "mcts:iterations=20", "--no-save"]
    for games, expert_games in ((30, 30), (5_000, 60), (200_000, 120)):
        result = cli(*words, "--games", games, "--json")
        assert [cell["expert_games"] for cell in json.loads(result.stdout)["cells"]] == [expert_games] * 2
        assert (f"as few as {expert_games} games" in " ".join(result.stderr.split())) == (games > 30)


def test_it_is_listed_but_enters_no_default_table():
    for name, expert in (("shiesta", "champion"), ("abroasta", "master"), ("puzzles", "mcts")):
        game, listed = find_game(name), cli_json("strategies", name)["strategies"]
        assert (listed[-1]["name"], game.expert) == ("mcts", expert)
        assert "mcts" not in [*(each.name for each in game.strategies), *game.default_lineup, game.coach().expert]


def test_it_gives_way_to_a_games_own():
    own = replace(puzzles.timid, name="mcts")
    game = type("Own", (Puzzles,), {"strategies": (puzzles.perfect, own)})()
    assert (game.strategy("mcts"), game.all_strategies, game.expert) == (own, [puzzles.perfect, own], None)


def test_it_travels_to_another_process_by_its_game():
    copy = pickle.loads(pickle.dumps(find_game("shiesta").strategy("mcts")))
    assert copy is copy.owner.strategy("mcts")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("shiesta -s mcts:iterations=1000001", "1,000,000"),
        ("shiesta -s mcts:iterations=0", "from 1"),
        ("shiesta -s mcts:goal=lose", "survive"),
        ("highcard -s mcts", "only be played to its end"),
        ("puzzles -s mtcs", "mcts"),
    ],
)
def test_bad_input_is_refused(words, message):
    result = cli("run", *words.split())
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())
    assert not list(Path().iterdir())


def test_it_cannot_be_asked_outside_a_table():
    state = simulator.new_game("puzzles", players=2, seed=1)
    with pytest.raises(ValueError, match="only from a seat"):
        find_game("puzzles").strategy("mcts")(state.view)


def test_a_strategy_that_looks_up_its_game_is_not_given_another_games_search():
    assert find_game("puzzles").strategy("mcts")

    @simulator.games.shiesta.strategy
    def borrowed(view):
        return find_game("shiesta").strategy("saver")(view)

    table = {"rules": {"swap": False}, "games": 5, "seed": 1, "no_jit": True, "no_save": True, "quiet": True}
    own, borrower = (simulator.run("shiesta", [spec, "lowest"], **table) for spec in ("saver", borrowed))
    assert borrower.length_counts == own.length_counts
