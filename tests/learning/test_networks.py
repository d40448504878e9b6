"""Features, integer scoring and model files."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numba import types

import simulator
from simulator.games import find_game
from simulator.games.abroasta.strategies import features as abroasta
from simulator.games.shiesta.strategies import champion_features, move_features
from simulator.games.shiesta.strategies import features as shiesta
from simulator.games.table_config import make_config
from simulator.jit.compiling import record_type, routine_of
from simulator.learning import feature_buffer, weights
from simulator.learning.network import CEILING, HIDDEN, SCORE_UNIT, score_moves
from tests.helpers import cli, cli_json

SCORING = types.none(record_type(feature_buffer.FeatureBuffer), types.int64)


def model_of(name, players=3):
    game = find_game(name)
    integers = game.features.read(game.features.bundled_models[0]).weights
    return game.features.model(make_config(game, players, None, {}), "win", 1, integers)


def buffers_of(name, describe=shiesta.describe, **table):
    """The filled feature buffer at each decision of a game."""
    state = simulator.new_game(name, seed=1, deal=1, **table)
    for _ in range(150):
        if state.is_over:
            return
        buffer, view = feature_buffer.FeatureBuffer(), state.view
        if name == "shiesta":
            (shiesta.list_swaps if state.decision == "swap" else shiesta.list_lays)(buffer, view)
            describe(buffer, view, 0)
        elif state.decision == "slap":
            abroasta.describe_slaps(buffer, view, False, *[((0, 4), (0, 4))] * 2)
        else:
            abroasta.list_reaches(buffer, view)
            abroasta.describe_reaches(buffer, view)
        yield buffer
        state.apply(state.ask("tactician"))


def test_each_combination_of_a_features_values_has_a_row_of_its_own():
    inputs, seen = feature_buffer.ActiveFeatures(), set()
    for first in range(3):
        for second in range(4):
            assert feature_buffer.add_features(inputs, (0, 10), ((1, 2), ((first, 3), (second, 4)))) == (2, 24)
            seen.add(inputs.rows[1])
    assert (inputs.rows[0], seen) == (11, set(range(12, 24)))
    feature_buffer.add_features(inputs, (0, 0), ((99, 5), (-1, 5)))
    assert inputs.rows[: inputs.size] == [4, 9]


def recorded_spans(monkeypatch, *modules):
    """The set to which each call that adds features in these modules adds its first row and the row after its last."""
    spans = set()

    def recording(add):
        def record(inputs, cursor, features):
            after = add(inputs, cursor, features)
            spans.add((cursor[1], after[1]))
            return after

        return record

    for module in modules:
        for name in vars(module).keys() & {"add_features", "add_lane_features"}:
            monkeypatch.setattr(module, name, recording(getattr(module, name)))
    return spans


@pytest.mark.parametrize(("name", "modules"), [("shiesta", [shiesta, move_features]), ("abroasta", [abroasta])])
@pytest.mark.slow
def test_the_features_fill_the_networks_rows_exactly_and_never_share_one(name, modules, monkeypatch):
    spans = recorded_spans(monkeypatch, *modules)
    assert list(buffers_of(name, players=4))
    assert [row for span in sorted(spans) for row in range(*span)] == list(range(modules[0].ROWS))


@pytest.mark.slow
def test_champions_features_follow_masters_and_fill_its_rows_exactly(monkeypatch):
    spans = recorded_spans(monkeypatch, champion_features)
    pairs = zip(
        *(buffers_of("shiesta", each.describe, players=4) for each in (shiesta, champion_features)), strict=True
    )
    for masters, champions in pairs:
        for old, new in zip(masters.moves[: masters.count], champions.moves, strict=False):
            assert new.inputs.rows[: old.inputs.size] == old.inputs.rows[: old.inputs.size]
    assert [row for span in sorted(spans) for row in range(*span)] == list(range(shiesta.ROWS, champion_features.ROWS))


def test_integer_scores_are_those_of_the_float_network():
    integers = model_of("shiesta").weights
    matrix, network = weights.dequantise(integers), weights.pack(integers)
    for buffer in buffers_of("shiesta", players=3, preset="jokers"):
        score_moves(buffer, network.ctypes.data)
        for move in buffer.moves[: buffer.count]:
            rows = buffer.position.rows[: buffer.position.size] + move.inputs.rows[: move.inputs.size]
            units = np.clip(matrix[weights.FIRST_ROW :][rows].sum(axis=0) + matrix[weights.BIAS], 0, CEILING)
            hidden = np.clip(matrix[:HIDDEN] @ units + matrix[weights.HIDDEN_BIAS, :HIDDEN], 0, CEILING)
            exact = hidden @ matrix[weights.OUTPUT, :HIDDEN] + matrix[weights.OUTPUT_BIAS, 0]
            assert move.score / SCORE_UNIT == pytest.approx(exact, abs=0.01)


@pytest.mark.slow
def test_machine_code_and_python_give_the_exact_score_at_the_limits_of_the_weights():
    random, rows = np.random.default_rng(1), 64
    compiled = routine_of(lambda buffer, network: score_moves(buffer, network), SCORING)
    for spread in (0.02, 0.3, 100):  # the last puts nearly every weight at its limit
        matrix = random.normal(0, spread, (weights.FIRST_ROW + rows, feature_buffer.WIDTH))
        matrix[weights.FIRST_ROW : weights.FIRST_ROW + 2] = [[-1], [1]]
        weights.clip_weights(matrix)
        integers, buffer = weights.quantise(matrix), feature_buffer.FeatureBuffer(count=feature_buffer.MAX_CANDIDATES)
        network, wide = weights.pack(integers), {name: each.astype(np.int64) for name, each in integers.items()}
        most = feature_buffer.MAX_FEATURES
        active = [random.integers(rows, size=size % (most + 1)) for size in range(buffer.count - 2)]
        active += [np.zeros(most, int), np.ones(most, int)]
        for shared in (active[0], active[37], *active[-2:]):
            for inputs, chosen in zip(
                [buffer.position, *(m.inputs for m in buffer.moves)], [shared, *active], strict=True
            ):
                inputs.size, inputs.rows[: len(chosen)] = len(chosen), chosen.tolist()
            sums = np.array([wide["rows"][[*shared, *chosen]].sum(axis=0) for chosen in active]) + wide["bias"]
            hidden = (sums.clip(0, CEILING * 256) @ wide["hidden"].T + wide["hidden_bias"]) // 256
            exact = hidden.clip(0, CEILING * 1024) @ wide["output"] + wide["output_bias"]
            for score in (compiled, score_moves):
                scored = feature_buffer.FeatureBuffer.from_buffer_copy(buffer)
                score(scored, network.ctypes.data)
                assert [move.score for move in scored.moves] == exact.tolist()


def rewritten(about=None, **arrays):
    """A model file with some of its parts changed. None leaves a part out."""
    parts = dict(np.load(io.BytesIO(model_of("shiesta").to_bytes())))
    parts["about"] = np.array(json.dumps(json.loads(parts["about"].item()) | (about or {})))
    file = io.BytesIO()
    np.savez(file, **{name: part for name, part in (parts | arrays).items() if part is not None})
    return file.getvalue()


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.npy", bytes(20 * 2**20))
    return file.getvalue()


def flipped():
    content = bytearray(model_of("shiesta").to_bytes())
    content[len(content) // 2] ^= 1
    return content


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"", "damaged"),
        (lambda: model_of("shiesta").to_bytes()[:50_000], "damaged"),
        (flipped, "damaged"),
        (lambda: rewritten(rows=None), "damaged"),
        (lambda: rewritten(rows=np.zeros((5, 64), np.int8)), "damaged"),
        (lambda: rewritten(output=np.full(HIDDEN, 2**30, np.int32)), "damaged"),
        (lambda: rewritten(output=np.array([print], object)), "damaged"),
        (lambda: rewritten({"table": {"players": 3}}), "damaged"),
        (lambda: rewritten({"by": "luck"}), "damaged"),
        (lambda: rewritten({"format": 2}), "Upgrade"),
        (lambda: rewritten({"features": 0}), "Train it again"),
        (lambda: model_of("abroasta").to_bytes(), "a model for abroasta, not for shiesta"),
        (bomb, "too large"),
    ],
)
def test_a_bad_model_file_is_refused(content, words):
    Path("bad.npz").write_bytes(content())
    result = cli("run", "shiesta", "-s", "bad.npz", "--games", 10)
    assert (result.exit_code, words in " ".join(result.stderr.split())) == (2, True), result.stderr
    assert not Path("results").exists()


@pytest.mark.slow
def test_a_model_file_plays_as_master_does_with_it_and_says_what_it_was_trained_for():
    Path("mine.npz").write_bytes(model_of("shiesta").to_bytes())
    table = "-s", "saver", "--players", 5, "--games", 200, "--seed", 1, "--no-save"
    specs = "mine.npz:goal=survive", "master:goal=survive"  # for which master takes its general network
    own, bundled = (cli_json("run", "shiesta", "-s", spec, *table) for spec in specs)
    assert own["length_counts"] == bundled["length_counts"]
    assert "mine.npz was trained for 3 players" in cli("run", "shiesta", "-s", "mine.npz", *table).stderr
