"""The Python API. Each function takes its command's options as keywords, and saves nothing unless given `out`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from simulator.errors import BadInput, unknown
from simulator.execution.executor import Executor
from simulator.experiments.batch import execute_batch, resume_batch
from simulator.experiments.execute import carry_on, execute
from simulator.experiments.plan import make_plan
from simulator.experiments.replay import replay_setup, replay_stored
from simulator.experiments.request import FLAG, Request, Sources, known_options
from simulator.experiments.stored import stored_plan
from simulator.experiments.study_file import read_study
from simulator.experiments.tune import Tuning
from simulator.games.registry import game_names
from simulator.inputs.files import path_of
from simulator.inputs.text import listed, tidy
from simulator.reporting.result import Result
from simulator.storage.folder import RunFolder
from simulator.usercode.strategy import Strategy

Spec = str | Path | Strategy
Number = int | float | str | None
Series = Number | Iterable[int | str]


class Workers(TypedDict, total=False):
    """Options that change no result. `quiet` silences the notices and the progress bar."""

    workers: Number
    scheduler: str | None
    chunk_size: Number
    quiet: bool


class Playing(Workers, total=False):
    games: Number
    seed: Number
    no_jit: bool | None
    out: str | Path | None
    no_save: bool


class BatchOptions(Playing, total=False):
    keep_games: bool | None


class Table(TypedDict, total=False):
    players: Series
    decks: Series
    rules: Mapping[str, Any] | Sequence[str] | None
    preset: str | Path | None


class RunOptions(Table, BatchOptions, total=False):
    precision: Number


class CompareOptions(RunOptions, total=False):
    by: str | None
    margin: Number
    until_decided: bool
    matchups: bool


class SweepOptions(CompareOptions, total=False):
    vary: Mapping[str, Any] | Sequence[str] | None
    compare: bool


class TuneOptions(Table, Playing, total=False):
    against: Spec | None
    by: str | None


class ReplayOptions(Table, total=False):
    game: Number
    deal: Number
    cell: Number
    seed: Number
    no_jit: bool
    quiet: bool


def run(game: str, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[RunOptions]) -> Result:
    """What happens at this table? Win rates, scores, lengths and seat advantage."""
    return _experiment("run", game, strategies, options, RunOptions)


def compare(game: str, strategies: Iterable[Spec] | None = None, **options: Unpack[CompareOptions]) -> Result:
    """Which strategy is best, by how much, and is that certain?"""
    return _experiment("compare", game, strategies, options, CompareOptions)


def sweep(game: str, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[SweepOptions]) -> Result:
    """How does that change with decks, players, a rule or a strategy's parameter?"""
    return _experiment("sweep", game, strategies, options, SweepOptions)


def batch(study: str | Path, **options: Unpack[BatchOptions]) -> Result:
    """Play every experiment of a study file. Options given here override the file's."""
    given = _given(options, BatchOptions)
    out, workers = _take_out(given), _take_workers(given)
    plans = read_study(path_of(study), given)
    if "scheduler" not in workers:
        workers.setdefault("workers", plans.workers)
    with Executor(**workers) as executor:
        return Result(execute_batch(plans, executor, out))


def tune(game: str, strategy: Spec | None = None, **options: Unpack[TuneOptions]) -> Result:
    """Search a strategy's parameters (default: tactician's), one player against a table of `against`."""
    given = _given(options, TuneOptions)
    out, workers, against = _take_out(given), _take_workers(given), given.pop("against", None)
    tuning = Tuning(Request("tune", game, strategy, **given), against, Sources())
    with Executor(**workers) as executor:
        return Result(tuning.execute(executor, out))


def resume(folder: str | Path, strategies: Iterable[Strategy] = (), **options: Unpack[Workers]) -> Result:
    """Finish a run that was stopped. Strategies that were given as objects must be given again."""
    run_folder, objects = RunFolder.existing(folder), list(strategies)
    with Executor(**_given(options, Workers)) as executor:
        if run_folder.is_finished:
            return Result.of_folder(run_folder)
        checkpoint = run_folder.checkpoint()
        if checkpoint["command"] == "batch":
            return Result(resume_batch(run_folder, executor, objects))
        return Result(carry_on(stored_plan(checkpoint, run_folder, objects), executor, run_folder))


def replay(
    source: str | Path, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[ReplayOptions]
) -> Result:
    """One game, move by move, of a game's set-up or of a stored run. `game` is its number."""
    given = _given(options, ReplayOptions)
    number, deal, cell = (given.pop(name, None) for name in ("game", "deal", "cell"))
    with Executor(**_take_workers(given)):
        if _names_a_game(source):
            if cell is not None:
                raise BadInput("--cell is for the folder of a sweep. Leave it out, or give that folder.")
            return Result(replay_setup(make_plan(Request("run", source, strategies, **given), Sources()), number, deal))
        objects = [each for each in listed(strategies) if isinstance(each, Strategy)]
        no_jit, has_specs = given.pop("no_jit", False), len(objects) < len(listed(strategies))
        for option in [*given, *["deal"] * (deal is not None), *["strategy"] * has_specs]:
            raise BadInput(f"--{option} has no effect on a stored run, whose set-up is fixed. Leave it out.")
        return Result(replay_stored(RunFolder.existing(source), objects, number, cell, no_jit))


def _names_a_game(source: str | Path) -> bool:
    """Otherwise it names a folder. A bare word that is neither is probably a game misspelled."""
    if isinstance(source, str) and tidy(source) in game_names():
        return True
    if isinstance(source, str) and source.isalpha() and not os.path.exists(source):  # noqa: PTH110 - takes any text
        raise unknown("game or folder", source, game_names())
    return False


def _experiment(command: str, game: str, strategies: object, options: Mapping[str, Any], known: type) -> Result:
    given = _given(options, known, "strategies")
    out, workers = _take_out(given), _take_workers(given)
    request = Request(command, game, listed(strategies) + listed(given.pop("strategies", None)), **given)
    plan = make_plan(request, Sources())
    with Executor(**workers) as executor:
        return Result(execute(plan, executor, out))


def _given(options: Mapping[str, Any], known: type, *also: str) -> dict[str, Any]:
    """The options that were really given. The command line passes None for the others."""
    named = known_options("option", options, [*known.__annotations__, *also])
    return {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in named.items()
        if value is not None
    }


def _take_out(given: dict[str, Any]) -> str | Path | None:
    if FLAG.read("no_save", given.pop("no_save", False)) and "out" in given:
        raise BadInput("--out and --no-save contradict each other. Give only one of them.")
    return given.pop("out", None)


def _take_workers(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given.pop(name) for name in Workers.__annotations__ if name in given}
