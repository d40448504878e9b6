"""Train the models that `master` plays by, and write them into the package.

Each game has a general model, trained on many tables, and specialists that go on from it. On one machine the result is
the same every time. Other models play other games, so a released `master` must keep its own.
"""

import argparse
import random
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from simulator.commands.train.trainer import Trainer, training_table
from simulator.errors import BadInput
from simulator.execution.pools import ThreadPool
from simulator.execution.threads import usable_cores
from simulator.games import Game, TableConfig, find_game
from simulator.games.table_config import make_config, read_rules
from simulator.learning.schedule import Schedule, with_rates_scaled
from simulator.learning.weights import dequantise, initial_weights, quantise

TABLES = 240  # drawn for each model, and trained at in turn

Table = tuple[int, int | None, dict[str, Any], str]  # players, decks, rules, and `win` or `loss`
Draw = Callable[[Game, random.Random], Table]


def _players(rng: random.Random) -> int:
    return rng.choices(range(2, 9), (5, 6, 6, 4, 3, 0.5, 0.5))[0]


def _decks(rng: random.Random) -> int | None:
    return rng.choices((None, 2, 3, 4), (20, 3, 1.2, 0.2))[0]


def house_rules(game: Game, rng: random.Random) -> dict[str, Any]:
    """Draw any mixture of rules, with the common choices more often."""
    rules: dict[str, Any] = {
        name: not option.default
        for name, option in game.rules.items()
        if isinstance(option.default, bool) and rng.random() < (0.5 if name in ("equal", "four_burns") else 0.25)
    }
    rules["hand_size"] = rng.choices(range(2, 8), (1, 6, 2, 4, 1, 1))[0]
    rules["table_size"] = rng.choices(range(1, 5), (1, 2, 10, 2))[0]
    rules["jokers"] = rng.choice((0, 0, 0, 2))
    rules["starter"] = rng.choice(("first", "lowest", "face_up"))
    rules["opening"] = rng.choice(("lowest", "free"))
    rules["burn_up_to"] = rng.choice(("A", "A", "A", "A", "10", "K"))
    ranks = [*"23456789", "10", *"JQKA"]
    spare = rng.sample(ranks, len(ranks))
    for role, usual, share in (
        ("wild", "2", 0.9),
        ("burn", "10", 0.9),
        ("attack", "3", 0.45),
        ("low", "7", 0.6),
        ("skip", "8", 0.35),
        ("glass", "3", 0.35),
    ):
        rank = spare.pop(spare.index(usual) if usual in spare and rng.random() < 0.65 else 0)
        rules[role] = "none" if rng.random() > share else f"{rank}+{spare.pop(0)}" if rng.random() < 0.08 else rank
    for name in ("reverse", "again", "without"):
        rules[name] = rng.choice(ranks) if rng.random() < 0.1 else "none"
    if rules["jokers"] and rng.random() < 0.6:
        role = rng.choice(("glass", "attack", "burn"))
        rules[role] = f"{rules[role]}+joker".removeprefix("none+")
    return rules


def draw_goal(rng: random.Random, rules: dict[str, Any]) -> str:
    return "loss" if (rng.random() < 0.8) == bool(rules.get("play_out")) else "win"


def _any_shiesta(game: Game, rng: random.Random) -> Table:
    preset = dict(rng.choice(list(game.presets.values())).rules)
    rules = rng.choices(({}, preset, house_rules(game, rng)), (3, 2, 5))[0]
    return _players(rng), _decks(rng), rules, draw_goal(rng, rules)


def _house(game: Game, rng: random.Random) -> Table:
    preset = dict(rng.choice(list(game.presets.values())).rules)
    rules = rng.choices((preset, house_rules(game, rng)), (2, 3))[0]
    return _players(rng), _decks(rng), rules | {"play_out": rng.random() < 0.15}, "win"


def _played_out(game: Game, rng: random.Random) -> Table:
    preset, shithead = dict(rng.choice(list(game.presets.values())).rules), dict(game.presets["shithead"].rules)
    if rng.random() < 0.3:
        return 4, None, shithead, "loss"
    rules = rng.choices((preset, house_rules(game, rng) | {"play_out": True}), (3, 1))[0]
    return _players(rng), _decks(rng), rules, "loss"


def _published(players: int) -> Draw:
    return lambda game, rng: (players, None, {}, "win")


def _published_duel(game: Game, rng: random.Random) -> Table:
    return 2, rng.choices((1, 2, 3), (4, 3, 3))[0], {}, "win"


def _published_large(game: Game, rng: random.Random) -> Table:
    players = rng.choices(range(2, 9), (1, 2, 3, 6, 6, 0.5, 0.5))[0]
    return players, rng.choices((1, 2, 3), (3 * (players == 5), 3, 2))[0], {}, "win"


def _any_abroasta(game: Game, rng: random.Random) -> Table:
    rules = {
        "penalty": rng.choice((8, 8, 8, 8, 0, 4, 16, 24)),
        "leftover": rng.choice(("deal", "deal", "deal", "aside")),
        "reaction_floor": rng.choice((0.5, 0.5, 0.5, 0.1, 0.9)),
    }
    players = rng.choices(range(2, 9), (2, 4, 4, 5, 5, 0.7, 0.7))[0]
    return players, rng.choices((None, 2, 3, 4), (5, 3, 2, 0.3))[0], rules, "win"


def _deep_abroasta(game: Game, rng: random.Random) -> Table:
    tables = (2, 2), (2, 3), (3, 2), (3, 3), (4, 2), (4, 3), (5, 3), (6, 3), (4, 4)
    return *rng.choices(tables, (2, 2, 3, 3, 2, 2, 1, 1, 0.5))[0], {}, "win"


@dataclass(frozen=True)
class Recipe:
    """How one model is trained: on which tables, for how many games, and starting from which other model."""

    draw: Draw
    games: int
    start: str | None = "general"
    opponent_pool: Mapping[str, int] | None = None  # in place of the game's own
    rate_factor: float = 1.0


# Alone with `highest`, a player must learn to keep out of the loops that nobody can leave.
TWO_PLAYER_POOL = {"self": 2, "tactician": 8, "saver": 4, "lowest": 1, "highest": 4, "random": 1}
RECIPES = {
    "shiesta": {
        "general": Recipe(_any_shiesta, 2_000_000, None),
        "published-2": Recipe(_published_duel, 400_000, opponent_pool=TWO_PLAYER_POOL),
        "published-3": Recipe(_published(3), 3_000_000),
        "published-4": Recipe(_published(4), 2_000_000),
        "played-out": Recipe(_played_out, 2_000_000),
        "published-large": Recipe(_published_large, 1_200_000),
        "house": Recipe(_house, 1_800_000),
    },
    "abroasta": {
        "general": Recipe(_any_abroasta, 500_000, None),
        "published-4": Recipe(_published(4), 1_200_000),
        "deep": Recipe(_deep_abroasta, 150_000, rate_factor=0.25),  # its long rounds are too noisy for full steps
    },
}


def draw_tables(game: Game, draw: Draw, seed: int) -> list[tuple[TableConfig, str]]:
    rng, tables = random.Random(seed), []
    while len(tables) < TABLES:
        players, decks, rules, by = draw(game, rng)
        try:
            tables.append((make_config(game, players, decks, read_rules(game, rules)), by))
        except BadInput:  # rules that conflict, or too few cards
            continue
    return tables[:1] if all(each == tables[0] for each in tables) else tables


def train(game: Game, name: str, recipe: Recipe, workers: int) -> None:
    """Train one model, and write it into its game's folder of models."""
    features, seed = game.features, list(RECIPES[game.name]).index(name) + 1
    folder, tables = features.bundled_models[0].parent, draw_tables(game, recipe.draw, seed)
    schedule = Schedule(recipe.games, with_rates_scaled(features.hyperparameters, recipe.rate_factor))
    trainer = Trainer(
        [training_table(game, *each, seed, opponent_pool=recipe.opponent_pool) for each in tables], schedule
    )
    weights = initial_weights(features.rows, seed)
    if recipe.start:
        weights = dequantise(features.read(folder / f"{recipe.start}.npz").weights)
    pool, started = ThreadPool(workers), time.process_time()
    for done in range(schedule.rounds):
        weights = trainer.train_round(done, weights, pool)
    pool.close()
    content = features.model(*tables[0], recipe.games, quantise(weights)).to_bytes()
    (folder / f"{name}.npz").write_bytes(content)
    seconds = time.process_time() - started
    print(f"{game.name}/{name}: {recipe.games:,} games, {seconds:,.0f} CPU seconds, {len(content):,} bytes", flush=True)


def main() -> None:
    """Train the models that the command line names."""
    names = [f"{game}/{name}" for game, recipes in RECIPES.items() for name in recipes]
    parser = argparse.ArgumentParser(prog="scripts/train-master", description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"Of: {', '.join(names)}. Default: all.")
    parser.add_argument("--share", type=float, default=1.0, help="Of each model's games, for a quick test.")
    parser.add_argument("--workers", type=int, default=usable_cores())
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - set(names):
        parser.error(f"there is no model {min(unknown)}")
    for game, name in (each.split("/") for each in arguments.models or names):
        recipe = RECIPES[game][name]
        train(find_game(game), name, replace(recipe, games=round(recipe.games * arguments.share)), arguments.workers)


if __name__ == "__main__":
    main()
