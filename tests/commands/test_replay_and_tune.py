import re
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator import BadInput
from simulator.games.shiesta import PICK_UP, Lay, between, highest, lay_cheapest, strategy
from tests.helpers import cli, figures, write_strategy


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "game", "options"),
    [
        (simulator.run, "shiesta", {}),
        (simulator.compare, "abroasta", {"players": 5}),
        (simulator.compare, "shiesta", {"players": 2, "preset": "palace"}),
        (simulator.sweep, "shiesta", {"players": "3,4", "compare": True}),
    ],
)
def test_a_replay_shows_the_game_that_was_played(command, game, options):
    command(game, ["random", "lowest", "tactician"], games=30, seed=4, out="out", keep_games=True, **options)
    for row in pd.read_parquet("out/games").iloc[::7].to_dict("records"):
        shown = simulator.replay("out", game=row["number"], cell=row.get("cell"))
        seats = range(1, shown.players + 1)
        assert (shown.deal, shown.length) == (row["deal"], row["length"])
        assert shown.scores == [row[f"score_{seat}"] for seat in seats]
        assert shown.winners == [seat for seat in seats if row[f"won_{seat}"]]
        assert [seat["strategy"] for seat in shown.seats] == [row[f"strategy_{seat}"] for seat in seats]
        specs = [seat["spec"] for seat in shown.seats]
        by_deal = simulator.replay(game, specs, seed=4, deal=row["deal"], preset=options.get("preset"))
        assert by_deal.document["moves"] == shown.document["moves"]


def test_a_replay_of_a_set_up_is_that_game_of_its_run():
    simulator.run("shiesta", games=50, seed=1, out="out")
    assert figures(simulator.replay("shiesta", seed=1, game=42)) == figures(simulator.replay("out", game=42))
    with pytest.raises(BadInput, match="1 to 50"):
        simulator.replay("out", game=51)


@pytest.mark.slow
def test_a_replay_tells_every_kind_of_event():
    rules = ["--preset", "palace", "--rule", "skip=8", "--rule", "attack=3", "--rule", "low_reverses=true"]
    text = "".join(
        cli("replay", "shiesta", "-s", "search:rollouts=3", "--seed", seed, *rules).stdout for seed in range(4)
    )
    events = [
        "ends the swap",
        "draws",
        "chooses to take",
        "is skipped",
        "reverses",
        "is attacked",
        "four of a kind",
        "blind",
    ]
    assert all(event in text for event in [*events, "is out first", "the loss to"])
    text = "".join(
        cli("replay", "abroasta", "-s", "hoarder", "--seed", 1, "--round", each).stdout for each in (1, 2, 3)
    )
    assert all(event in text for event in ["reaches", "waits", "misses", "ends the race", "too late", "scores"])


def test_a_round_is_chosen_for_printing_only():
    whole, second = (simulator.replay("abroasta", seed=1, round=number) for number in (None, 2))
    assert whole.document["moves"] == second.document["moves"]
    assert set(re.findall(r"^round (\d+)", repr(second), re.M)) == {"2"}
    assert len(re.findall(r"^round \d+ ", repr(whole), re.M)) == whole.length
    with pytest.raises(BadInput, match=f"1 to {whole.length}"):
        simulator.replay("abroasta", seed=1, round=whole.length + 1)
    with pytest.raises(BadInput, match="not played in rounds"):
        simulator.replay("shiesta", round=1)


def test_a_replay_refuses_a_strategy_that_has_changed():
    simulator.run("shiesta", write_strategy("mine.py", "return lay_cheapest(view)"), games=5, out="out")
    Path("mine.py").write_text(Path("mine.py").read_text() + "# edited\n")
    with pytest.raises(BadInput, match=r"mine\.py has changed"):
        simulator.replay("out")
    assert simulator.load("out").games == 5


def test_a_replay_refuses_an_object_whose_methods_have_changed():
    class Bot:
        def move(self, view):
            return lay_cheapest(view)

    class Other:
        def move(self, view):
            return Lay(highest(view.legal), 1)

    bot = Bot()
    mine = strategy(lambda view: bot.move(view))
    result = simulator.run("shiesta", [mine], games=1, no_jit=True, out="out")
    assert simulator.replay("out", [mine]).length == result.mean_length
    Bot.move = Other.move
    with pytest.raises(BadInput, match="has changed"):
        simulator.replay("out", [mine])


@strategy
def rash(view, rashness=between(0, 1, default=0.8), fixed=between(0, 9, default=1), plain=3):
    if view.random() < rashness:
        return Lay(highest(view.legal), 1)
    return lay_cheapest(view)


@pytest.mark.slow
def test_tuning_finds_the_better_setting_within_its_budget():
    result = simulator.tune("shiesta", rash, games=300_000, seed=1, out="out")
    assert result.tuned == ["rashness", "fixed"]
    assert result.games <= 300_000
    assert result.best["win_rate_low"] > result.start["win_rate_high"]
    assert float(result.best["strategy"].split("=")[1].split(",")[0]) < 0.2
    assert figures(simulator.tune("shiesta", rash, games=300_000, seed=1, workers=1)) == figures(simulator.load("out"))
    assert all(path.exists() for path in result.report())


def test_tuning_leaves_traits_and_given_values_alone():
    result = simulator.tune("abroasta", "tactician:king=1,reaction=0.7", games=2000, seed=1)
    assert not {"king", "reaction", "eye"} & set(result.tuned)
    assert result.best["strategy"].startswith("tactician:king=1,reaction=0.7,")
    assert simulator.run("abroasta", result.best["strategy"], games=1).entrants.spec[0] == result.best["spec"]


@pytest.mark.slow
def test_stalling_does_not_pay_in_tuning():
    @strategy
    def staller(view, stalling=between(0, 1, default=0.6)):
        return PICK_UP if view.may_pick_up and view.random() < stalling else lay_cheapest(view)

    rules = {"max_turns": 70}  # a staller's games seldom finish, so that its plain loss rate is the lowest
    result = simulator.tune(
        "shiesta", staller, preset="karma", players=3, rules=rules, by="loss", games=100_000, seed=1
    )
    assert float(result.best["strategy"].split("=")[1]) < 0.2
