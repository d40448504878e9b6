"""`Result.game_rows()`, and the dealt cards that `--keep-deals` adds."""

import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator import BadInput
from simulator.storage import game_rows
from tests.helpers import DATA, cli, cli_json, figures, write


@pytest.mark.parametrize("command", [simulator.run, simulator.compare])
def test_the_rows_add_up_to_the_result(command, monkeypatch):
    monkeypatch.setattr(game_rows, "SEATS_IN_A_PART", 300)
    options = {"players": 3, "rules": {"max_turns": 90}, "games": 600, "seed": 1, "events": True, "chunk_size": 90}
    result = command("shiesta", ["saver", "highest", "random"], keep_games=True, out="out", **options)
    rows = result.game_rows()
    assert (len(rows), (~rows.finished).sum()) == (1800, 3 * result.unfinished)
    assert result.unfinished
    assert rows.score.isna().equals(~rows.finished)
    assert rows.length.mean() == pytest.approx(result.mean_length)
    means = rows.groupby("strategy", observed=True)[["win_share", "loss_share", "score"]].mean()
    for each in result.table.itertuples():
        assert list(means.loc[each.strategy]) == pytest.approx([each.win_rate, each.loss_rate, each.mean_score])
    pick_ups = rows[rows.finished].groupby("number").pick_ups.sum().mean()
    assert pick_ups == pytest.approx(result.events.set_index("event")["mean"]["pick_ups"])


def test_a_sweeps_rows_have_its_axes_and_only_the_seats_of_each_cell():
    vary = {"equal": [True, False], "attack": [3, "none"]}
    result = simulator.sweep("shiesta", players="2,3", vary=vary, games=10, seed=1, keep_games=True, out="out")
    rows, wide = result.game_rows(), pd.read_parquet("out/games")
    assert list(rows.columns[:8]) == ["cell", "players", "equal", "attack", "number", "deal", "seat", "strategy"]
    assert (result.games, simulator.load("out").games, len(rows)) == (80, 80, 200)
    for number, cell in enumerate(result.document["cells"], 1):
        own = rows[rows.cell == number]
        assert own[result.axes].drop_duplicates().to_dict("records") == [cell["at"]]
        assert list(own.seat) == [*range(1, cell["players"] + 1)] * 10
    for name in ("strategy", "score", "won"):
        assert list(rows[name][rows.seat == 2]) == list(wide[f"{name}_2"])


def test_a_result_keeps_its_own_games_when_its_folder_is_extended():
    first = simulator.sweep("shiesta", decks="1,2", games=10, seed=1, keep_deals=True, out="out")
    before, rows = first.game_rows(), simulator.resume("out", games=25).game_rows()
    pd.testing.assert_frame_equal(first.game_rows(), before)
    whole = simulator.sweep("shiesta", decks="1,2", games=25, seed=1, keep_deals=True, out="whole")
    pd.testing.assert_frame_equal(rows, whole.game_rows())


def test_the_games_of_version_1_0_are_read():
    batch = simulator.load(shutil.copytree(DATA / "format-1" / "finished", "old"))
    rows = batch["run"].game_rows()
    assert len(rows) == batch["run"].games * batch["run"].players
    with pytest.raises(BadInput, match=r"result\[name\]"):
        batch.game_rows()


def test_games_that_are_missing_or_damaged_are_named():
    with pytest.raises(BadInput, match="--keep-games"):
        simulator.run("shiesta", games=5).game_rows()
    result = simulator.run("shiesta", games=5, keep_games=True, out="out")
    simulator.run("shiesta", games=4, keep_games=True, out="short")
    shutil.copytree("short/games", "out/games", dirs_exist_ok=True)
    with pytest.raises(BadInput, match="should hold 20"):
        result.game_rows()
    write("out/games/part-00000001.parquet", "cut off")
    with pytest.raises(BadInput, match=r"part-00000001\.parquet is damaged"):
        result.game_rows()


def dealt(row, zone):
    """Return the cards that a row holds for one zone, as a Counter of their names."""
    return +Counter({name.removeprefix(f"dealt_{zone}_"): row[name] for name in row if f"dealt_{zone}_" in name})


def dealt_in_replay(row):
    moves = simulator.replay("out", game=row["number"], cell=row["cell"]).document["moves"]
    return next(move for move in moves if (move["event"], move["seat"]) == ("dealt", row["seat"]))


def test_shiestas_dealt_cards_are_those_of_the_replay():
    options = {"players": "2,3", "decks": 2, "rules": {"jokers": 2}, "games": 6, "seed": 1}
    result = simulator.sweep("shiesta", compare=True, keep_deals=True, out="out", **options)
    assert figures(result) == figures(simulator.sweep("shiesta", compare=True, **options))
    rows = result.game_rows().to_dict("records")
    assert len(rows) == 30
    for row in rows:
        move = dealt_in_replay(row)
        for zone in ("hand", "face_up", "face_down"):
            assert dealt(row, zone) == Counter(move[zone])


def test_abroastas_dealt_cards_are_those_of_the_first_round():
    result = simulator.sweep("abroasta", players=3, decks="1,2", games=3, seed=1, keep_deals=True, out="out")
    rows = result.game_rows().to_dict("records")
    assert len(rows) == 18
    for row in rows:
        assert dealt(row, "hand") == Counter(dealt_in_replay(row)["hand"])


def test_keep_deals_works_in_a_study_and_needs_a_folder():
    write("study.toml", 'game = "shiesta"\ngames = 4\n[[experiment]]\nname = "one"\ncommand = "run"')
    cli_json("batch", "study.toml", "--keep-deals", "--out", "out")
    assert "dealt_hand_A_1" in pd.read_parquet(Path("out/one/games"))
    assert "--keep-deals needs a folder" in cli("run", "shiesta", "--keep-deals", "--no-save").stderr


def test_a_game_that_declares_no_dealt_cards_refuses_to_keep_them(monkeypatch):
    monkeypatch.setattr(type(simulator.games.find_game("shiesta")), "dealt_cards", ())
    with pytest.raises(BadInput, match="declares no dealt cards"):
        simulator.run("shiesta", keep_deals=True, out="out")
