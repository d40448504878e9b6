"""The `train` command."""

import json
from pathlib import Path

import pytest

import simulator
from simulator.commands.train.trainer import Trainer
from tests.helpers import cli, cli_json, figures, write_strategy

pytestmark = pytest.mark.slow

SMALL = {"players": 3, "games": 3_000, "seed": 1, "against": "saver"}


def learnt(result):
    return figures(result) | {"model": Path(result.model).read_bytes()}


def test_training_improves_a_player_whose_file_is_a_strategy():
    document = cli_json("train", "shiesta", "--players", 3, "--games", "12k", "--seed", 1, "--against", "saver")
    first, last, (fresh,) = document["curve"][0], document["curve"][-1], document["results"]
    assert (first["games"], last["games"], document["by"]) == (0, 12_000, "win")
    assert first["win_rate_high"] < last["win_rate_low"]
    assert fresh["win_rate_low"] > 0.4
    again = simulator.run("shiesta", [document["model"], "saver"], players=3, games=3_000, seed=2)
    assert again.table.win_rate[0] == pytest.approx(fresh["win_rate"], abs=0.08)  # 3 standard errors

    printed = cli("resume", document["saved"]).stdout
    assert f"The model wins {fresh['win_rate']:.2%} against saver" in printed
    assert printed.splitlines()[-1] == document["model"]
    assert cli("report", document["saved"]).exit_code == 0
    assert Path(document["saved"], "plots/curve.png").exists()
    assert len(simulator.load(document["saved"]).tables["curve"]) == len(document["curve"])


def test_it_learns_abroasta_too():
    result = simulator.train("abroasta", games=6_000, seed=1, against="lowest")
    assert result.document["results"][0]["win_rate_low"] > max(0.25, result.document["curve"][0]["win_rate"])


def test_one_seed_gives_one_model_whatever_the_workers_and_after_a_resume(monkeypatch):
    whole = learnt(simulator.train("shiesta", workers=1, **SMALL))
    assert learnt(simulator.train("shiesta", workers=3, **SMALL)) == whole
    assert learnt(simulator.train("shiesta", **SMALL | {"seed": 2}))["model"] != whole["model"]

    train_round, rounds = Trainer.train_round, []

    def interrupted_once(trainer, done, *others):
        rounds.append(done)
        if len(rounds) == 4:
            raise KeyboardInterrupt
        return train_round(trainer, done, *others)

    monkeypatch.setattr(Trainer, "train_round", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        simulator.train("shiesta", out="broken", **SMALL)
    assert json.loads(Path("broken/checkpoint.json").read_text())["progress"]["rounds"] == 3
    assert learnt(simulator.resume("broken")) == whole
    assert rounds == [0, 1, 2, 3, *range(3, 12)]


def test_a_league_and_a_cost_of_time_each_change_the_model_and_survive_a_resume(monkeypatch):
    plain, in_league, brisk = (
        learnt(simulator.train("shiesta", **SMALL, **more)) for more in ({}, {"league": True}, {"time_cost": 0.01})
    )
    assert len({each["model"] for each in (plain, in_league, brisk)}) == 3
    assert learnt(simulator.train("shiesta", time_cost=0, **SMALL))["model"] == plain["model"]

    train_round, sizes = Trainer.train_round, []

    def interrupted_once(trainer, done, *others):
        sizes.append(len(trainer.league))
        if sizes.count(7) == 1 == sizes[-1:].count(7):
            raise KeyboardInterrupt
        return train_round(trainer, done, *others)

    monkeypatch.setattr(Trainer, "train_round", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        simulator.train("shiesta", out="broken", league=True, **SMALL)
    assert learnt(simulator.resume("broken", workers=2)) == in_league
    assert sorted(set(sizes)) == [1, 3, 5, 7, 8]  # each tenth adds a copy and its exploiter, and the oldest leave


def test_a_cost_of_time_shortens_a_stalling_players_games():
    """At a table of its own, `master` plays about 540 turns."""
    table = {"players": 3, "seed": 1}
    trained = simulator.train("shiesta", start="master", time_cost=0.02, games=25_000, **table)
    brisk, stalling = (simulator.run("shiesta", spec, games=200, **table) for spec in (trained.model, "master"))
    assert brisk.mean_length < stalling.mean_length / 2


def test_a_cluster_gives_the_same_model():
    local = simulator.train("shiesta", scheduler="local", workers=1, **SMALL)
    assert learnt(local) == learnt(simulator.train("shiesta", **SMALL))


def test_it_starts_from_a_model_and_by_default_avoids_the_loss_where_losses_matter():
    table = {"preset": "shithead", "games": 500, "seed": 1, "against": "saver"}
    first = simulator.train("shiesta", start="master", **table)
    second = simulator.train("shiesta", start=first.model, **table)
    assert first.by == "loss"
    assert all(each.document["curve"][0]["loss_rate_high"] < 0.25 for each in (first, second))


def test_an_opponent_may_be_plain_python_and_its_fault_is_named():
    sound = write_strategy("sound.py", "return Lay(cheapest(view, view.legal), 1)")
    table = {"players": 3, "games": 100, "seed": 1, "workers": 1}
    compiled, plain = (simulator.train("shiesta", against=sound, no_jit=flag, **table) for flag in (False, True))
    assert plain.document["timing"]["plain_python"] == ["sound.py"]
    assert learnt(plain) == learnt(compiled)
    broken = write_strategy("broken.py", "return Lay(cheapest(view, view.legal), 1 + 9 * (view.turn > 40))")
    with pytest.raises(simulator.StrategyFailed, match=r"broken\.py"):
        simulator.train("shiesta", against=["saver", broken], **table)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--games", 5], "at least 100"),
        (["--start", "saver"], "not a model"),
        (["--start", "none.npz"], "no model file"),
        (["--against", "hoarder"], "plays abroasta"),
        (["--by", "score"], "win"),
        (["--time-cost", 0.5], "from 0 to 0.1"),
    ],
)
def test_bad_input_leaves_nothing_behind(words, message):
    result = cli("train", "shiesta", *words)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert not Path("results").exists()


def test_a_game_that_is_learnt_by_points_takes_no_cost_of_time():
    with pytest.raises(simulator.BadInput, match="no effect"):
        simulator.train("abroasta", time_cost=0.01)
