"""Train the model that `champion` plays by, and write it into the package.

It distils `master`'s networks into one, and then trains that in a league, at many tables at once. On one kind of
processor the result is the same every time. Another model plays other games, so a released `champion` keeps its own.
"""

import argparse
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from train_master import Draw, Table, draw_tables, house_rules

from simulator.commands.train.trainer import Trainer, TrainingTable, training_table
from simulator.execution.pools import Pool, ThreadPool
from simulator.execution.threads import usable_cores
from simulator.games import Features, Game, TableConfig, find_game
from simulator.games.shiesta.strategies import champion, master
from simulator.games.table_config import make_config
from simulator.learning.exploration import explore
from simulator.learning.features import MoveSelector
from simulator.learning.schedule import Schedule, with_rates_scaled
from simulator.learning.weights import dequantise, initial_weights, pack, quantise
from simulator.strategies.strategy import Strategy

GAME = find_game("shiesta")
BATCH_GAMES = 512
GENERATIONS = 5  # of the league, in each stage
OUTSIDER_WIDTH, OUTSIDER_GAMES = 24, 40_000


def _any_table(game: Game, rng: random.Random) -> Table:
    """Draw the published rules, a preset or any mixture, with the usual tables more often."""
    preset = dict(rng.choice([*game.presets.values(), game.presets["shithead"]]).rules)
    rules = rng.choices(({}, preset, house_rules(game, rng)), (9, 7, 4))[0]
    players = rng.choices(range(2, 9), (4, 9, 7, 3, 1, 0.3, 0.3))[0]
    by = "loss" if rng.random() < (0.7 if rules.get("play_out") else 0.12) else "win"
    return players, rng.choices((None, 2, 3, 4), (40, 3, 0.8, 0.2))[0], rules, by


def _usual_table(game: Game, rng: random.Random) -> Table:
    """Draw as `_any_table` does, with fewer odd tables, and more of those that are played out or full."""
    preset = dict(rng.choice([*game.presets.values(), *[game.presets["shithead"]] * 3]).rules)
    rules = rng.choices(({}, preset, house_rules(game, rng)), (8, 10, 2.5))[0]
    is_played_out = rules.get("play_out")
    shares = (4, 5, 8, 5, 0.5, 0.1, 0.1) if is_played_out else (5, 9, 5, 1.5, 0.5, 0.1, 0.1)
    players = rng.choices(range(2, 9), shares)[0]
    by = "loss" if rng.random() < (0.88 if is_played_out else 0.06) else "win"
    return players, rng.choices((None, 2, 3, 4), (60, 3, 0.6, 0.2))[0], rules, by


@dataclass(frozen=True)
class Stage:
    """A part of the training, with tables of its own, over which the learning rates decay to 0."""

    seed: int
    games: int
    rate_factor: float
    opponent_pool: Mapping[str, int]
    replicas: int = 1
    distils: bool = False
    has_deadline: bool = True
    meets_outsider: bool = False
    draw: Draw = _any_table
    learner: MoveSelector = explore
    epsilon: float = champion.FEATURES.hyperparameters.epsilon


STAGES = (
    Stage(11, 250_000, 2.0, {"self": 1, "tactician": 2, "veteran": 1}, replicas=3, distils=True),
    Stage(12, 400_000, 0.2, champion.FEATURES.opponent_pool, has_deadline=False),
    # The discount alone leaves duels long, since it pays to wait for an exploring opponent's mistake.
    Stage(13, 600_000, 0.2, {"self": 10, "master": 3, "tactician": 16, "veteran": 16, "saver": 2}, meets_outsider=True),
    # One cost of time for all decisions is too high where games seldom stall, and too low where they do.
    Stage(
        14,
        2_400_000,
        0.15,
        {"self": 10, "master": 8, "tactician": 12, "veteran": 7, "saver": 2},
        draw=_usual_table,
        learner=champion.explore_briskly,
        epsilon=0.005,
    ),
)


def _tables(
    features: Features[TableConfig],
    seed: int,
    opponent_pool: Mapping[str | Strategy, int],
    draw: Draw = _any_table,
    **details: Any,
) -> Sequence[TrainingTable]:
    return [
        training_table(GAME, *each, seed, opponent_pool=opponent_pool, features=features, **details)
        for each in draw_tables(GAME, draw, seed)
    ]


def train_outsider(share: float, pool: Pool) -> Strategy:
    """Return a narrow network with `master`'s features, trained from nothing, so that the league has other habits."""
    features, seed, games = master.FEATURES, 10, round(OUTSIDER_GAMES * share)
    tables = _tables(features, seed, {"tactician": 2, "veteran": 2, "saver": 1})
    trainer = Trainer(tables, Schedule(games, features.hyperparameters, 1, BATCH_GAMES), mixes_tables=True)
    weights = trainer.train(initial_weights(features.rows, seed, OUTSIDER_WIDTH), pool)
    return features.strategy(features.model(tables[0].lineup.config, "win", games, quantise(weights)), "outsider")


def first_weights() -> np.ndarray:
    """Return `master`'s network for all tables, with rows of zeros for the features that it lacks."""
    general = master.FEATURES.read(master.FEATURES.bundled_models[0])
    return dequantise(general.weights, champion.FEATURES.rows - master.FEATURES.rows)


def distil(stage: Stage, weights: np.ndarray, pool: Pool) -> np.ndarray:
    """Return the weights after learning, at each table, the values of the network that `master` plays by there."""
    features = champion.FEATURES
    tables = _tables(features, stage.seed, stage.opponent_pool, learner=champion.imitate_master)
    settings = replace(with_rates_scaled(features.hyperparameters, stage.rate_factor), temperature=0.06, epsilon=0.05)
    return Trainer(tables, Schedule(stage.games, settings, stage.replicas, BATCH_GAMES), True).train(weights, pool)


def train_in_league(stage: Stage, weights: np.ndarray, outsiders: Sequence[Strategy], pool: Pool) -> np.ndarray:
    """Return the weights after a stage of reinforcement learning."""
    features = champion.FEATURES
    opponent_pool: dict[str | Strategy, int] = {**stage.opponent_pool, **dict.fromkeys(outsiders, 2)}
    tables = _tables(features, stage.seed, opponent_pool, stage.draw, has_league=True, learner=stage.learner)
    settings = with_rates_scaled(features.hyperparameters, stage.rate_factor)
    settings = replace(settings, has_deadline=stage.has_deadline, epsilon=stage.epsilon)
    schedule = Schedule(stage.games, settings, stage.replicas, BATCH_GAMES)
    trainer = Trainer(tables, schedule, mixes_tables=True, league=[pack(quantise(weights))])
    for start, end in pairwise(schedule.rounds * part // GENERATIONS for part in range(GENERATIONS + 1)):
        if start:
            trainer = trainer.with_league_grown(weights, pool)
        weights = trainer.train(weights, pool, range(start, end))
        print(f"{schedule.games_after(end):,} of {stage.games:,} games, {time.process_time():,.0f} CPU s", flush=True)
    return weights


def main() -> None:
    """Train all stages, or the later ones, and write the model after each."""
    features = champion.FEATURES
    parser = argparse.ArgumentParser(prog="scripts/train-champion", description=__doc__)
    parser.add_argument("--out", type=Path, default=features.bundled_models[0], help="Default: the bundled model.")
    parser.add_argument("--resume", action="store_true", help="Skip the stages that the model at --out has had.")
    parser.add_argument("--share", type=float, default=1.0, help="Of all games, for a quick test.")
    parser.add_argument("--workers", type=int, default=usable_cores())
    arguments = parser.parse_args()
    model = features.read(arguments.out) if arguments.resume else None
    pool, games = ThreadPool(arguments.workers), 0
    for stage in (replace(each, games=round(each.games * arguments.share)) for each in STAGES):
        games += stage.games
        if not model or model.games < games:
            weights = dequantise(model.weights) if model else first_weights()
            if stage.distils:
                weights = distil(stage, weights, pool)
            else:
                outsiders = [train_outsider(arguments.share, pool)] if stage.meets_outsider else []
                weights = train_in_league(stage, weights, outsiders, pool)
            model = features.model(make_config(GAME, 3, None, {}), "win", games, quantise(weights))
            arguments.out.write_bytes(model.to_bytes())
    pool.close()


if __name__ == "__main__":
    main()
