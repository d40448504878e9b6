"""From a request for a run, a comparison or a sweep to checked trials, and from their standings to a document."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from simulator.documents import opening
from simulator.errors import BadInput, quoted
from simulator.execution.jobs import Job, Standing
from simulator.experiments.axes import SIZES, entrants_at, is_series, read_axes
from simulator.experiments.method import Method, read_method
from simulator.experiments.request import Request, Sources, without_unset
from simulator.experiments.trial import Trial
from simulator.games.conditions import PLAYERS, preset_name, read_rules, settle
from simulator.games.game import Game
from simulator.games.registry import find_game
from simulator.games.specs import Entrant
from simulator.inputs.options import Value
from simulator.inputs.text import listed
from simulator.kernel.match import MAX_DECKS
from simulator.storage.game_rows import MAX_KEPT_GAMES

MAX_JOBS = 100_000


@dataclass(frozen=True)
class Cell:
    at: dict[str, Any]
    trial: Trial


@dataclass
class Plan:
    """Everything has been checked. `setup` holds the options from which the same plan can be made again."""

    command: str
    game: Game
    method: Method
    entrants: Sequence[Entrant]
    sources: Sources
    setup: dict[str, Any]
    axes: dict[str, list[Any]] = field(default_factory=dict)
    cells: list[Cell] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)

    @property
    def jobs(self) -> list[Job]:
        return [job for cell in self.cells for job in cell.trial.jobs]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for cell in self.cells for note in cell.trial.notes))

    @property
    def header(self) -> dict[str, Any]:
        return header_of(self.command, self.game, self.setup, self.entrants, self.sources)

    def fields(self, standings: Sequence[Standing]) -> dict[str, Any]:
        """What the command found."""
        remaining = iter(standings)
        results = [cell.trial.fields([next(remaining) for _ in cell.trial.jobs]) for cell in self.cells]
        if self.command != "sweep":
            return results[0]
        cells = [{"at": cell.at, **result} for cell, result in zip(self.cells, results, strict=True)]
        return {"axes": list(self.axes), "cells": cells, "skipped": self.skipped}


def header_of(
    command: str, game: Game, setup: dict[str, Any], entrants: Sequence[Entrant], sources: Sources
) -> dict[str, Any]:
    """The fields of a document that are known before play."""
    digests = sorted({(entrant.name, entrant.source_digest) for entrant in entrants})
    return {
        **opening(command, game.name, game.engine, setup["seed"]),
        "setup": setup,
        "sources": {"strategies": dict(digests), "presets": sources.presets},
        "units": {"length": game.length_unit, "score": game.score_unit},
    }


def make_plan(request: Request, sources: Sources) -> Plan:
    """Check all of a request, or raise BadInput."""
    game, sweeps = find_game(request.game), request.command == "sweep"
    compares = request.command == "compare" or (sweeps and request.flag("compare"))
    method, stored_method = read_method(
        request, compares, -(-game.default_games // 10) if sweeps else game.default_games
    )
    rules = read_rules(game, request.rules)
    sources.preset(game, request.preset)
    entrants = _read_entrants(request, game, compares, sources)
    axes = read_axes(request, game, entrants, rules, sources) if sweeps else {}
    fixed = _read_table(request, axes, compares)
    if sweeps and not axes:
        axes = {"decks": _default_deck_axis(game, fixed, rules, sources)}
        fixed.pop("decks", None)

    in_order = sorted(entrants, key=lambda each: each.label) if request.command == "compare" else entrants
    setup = {
        "strategies": [entrant.as_typed for entrant in in_order],
        **fixed,
        "rules": dict(sorted(rules.items())),
        "vary": axes,
        "compare": sweeps and compares,
        **stored_method,
    }
    plan = Plan(request.command, game, method, entrants, sources, without_unset(setup), axes)
    for values in itertools.product(*axes.values()):
        _add_cell(plan, dict(zip(axes, values, strict=True)), fixed, rules)
    _check_size(plan)
    return plan


def _read_entrants(request: Request, game: Game, compares: bool, sources: Sources) -> list[Entrant]:
    everyone = [each.name for each in game.strategies if each.name not in game.left_out_of_compare]
    entrants = sources.entrants(game, listed(request.strategies) or (everyone if compares else game.default_lineup))
    if compares and len(entrants) < 2:
        raise BadInput(
            f"A comparison needs two or more strategies, but only {entrants[0].label} is given. "
            f"Add another, such as -s {next((name for name in everyone if name != entrants[0].name), everyone[0])}."
        )
    return entrants


def _read_table(request: Request, axes: Mapping[str, object], compares: bool) -> dict[str, Any]:
    """The players, decks and preset that all cells share."""
    fixed: dict[str, Any] = {}
    named = len(listed(request.strategies))
    if "players" not in axes:
        fixed["players"] = named if named >= 2 and not compares else PLAYERS.default
    for name, option in SIZES.items():
        given = getattr(request, name)
        if name not in axes and given is not None:
            if is_series(given) and option.parse(given) is None:
                raise BadInput(
                    f"{name} cannot be {quoted(given)}: it must be {option.allowed}. For several, use sweep."
                )
            fixed[name] = option.read(name, given)
    if request.preset is not None:
        fixed["preset"] = preset_name(request.preset)
    return fixed


def _default_deck_axis(game: Game, fixed: Mapping[str, Any], rules: dict[str, Value], sources: Sources) -> list[int]:
    if "decks" in fixed:
        return [fixed["decks"]]
    fewest = settle(game, fixed["players"], None, sources.preset(game, fixed.get("preset")) | rules).decks
    return list(range(fewest, min(fewest + 3, MAX_DECKS) + 1))


def _add_cell(plan: Plan, at: dict[str, Any], fixed: Mapping[str, Any], rules: dict[str, Value]) -> None:
    game, table = plan.game, {**fixed, **at}
    varied = {name: value for name, value in at.items() if name in game.rules}
    try:
        chosen = plan.sources.preset(game, table.get("preset")) | rules | varied
        conditions = settle(game, table["players"], table.get("decks"), chosen)
        plan.cells.append(Cell(at, Trial.of(game, conditions, entrants_at(at, plan.entrants), plan.method)))
    except BadInput as error:
        if not plan.axes:
            raise
        plan.skipped.append({"at": at, "reason": str(error)})


def _check_size(plan: Plan) -> None:
    if not plan.cells:
        raise BadInput(f"No cell of this sweep can be played. {plan.skipped[0]['reason']}")
    count = len(plan.entrants)
    if plan.method.matchups and len(plan.cells) * count * (count - 1) > MAX_JOBS:
        raise BadInput(f"This sweep has more than {MAX_JOBS:,} matchups. Shorten an axis, or leave out --matchups.")
    if plan.method.keep_games and plan.method.games * len(plan.cells) > MAX_KEPT_GAMES:
        raise BadInput("--keep-games stores at most 10^10 games. Lower --games, or leave it out.")
