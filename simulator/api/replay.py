"""One game, move by move."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from simulator.api import experiment_kind
from simulator.api.run import RunPlan
from simulator.errors import BadInput, unknown
from simulator.execution.executor import Executor
from simulator.experiments.experiment import stored_fields
from simulator.experiments.options import Number, Options, Spec, TableOptions
from simulator.experiments.replays import read_number, replay_unplayed
from simulator.experiments.setup import Sources
from simulator.games.registry import game_names
from simulator.inputs.text import listed, tidy
from simulator.reporting.documents import Document
from simulator.reporting.kinds.replay import Replay
from simulator.reporting.result import Result
from simulator.storage.folder import RunFolder
from simulator.usercode.strategy import Strategy


class ReplayOptions(TableOptions, total=False):
    game: Number
    deal: Number
    cell: Number
    round: Number
    seed: Number
    no_jit: bool
    strict: bool
    quiet: bool


def replay(
    source: str | Path, strategies: Spec | Iterable[Spec] | None = None, **options: Unpack[ReplayOptions]
) -> Result:
    """One game, move by move, of a game's set-up or of a stored run. `game` is its number."""
    given = Options.of(options, ReplayOptions)
    round_given = given.pop("round", None)
    document = _replay(source, strategies, given)
    if round_given is not None:
        if not isinstance(document, Replay) or not document.rounds():
            raise BadInput(f"--round has no effect here: {document.game} is not played in rounds.")
        document.round = read_number("round", round_given, max(document.rounds()))
    return Result.of(document)


def _replay(source: str | Path, strategies: object, given: Options) -> Document:
    number, deal, cell = (given.pop(name, None) for name in ("game", "deal", "cell"))
    with Executor(**given.take_workers()) as executor:
        if names_a_game(source):
            if cell is not None:
                raise BadInput("--cell is for the folder of a sweep. Leave it out, or give that folder.")
            plan = RunPlan(Options(given, game=source, strategies=listed(strategies)), Sources())
            lineup = plan.setup.check.checked(plan.jobs[0].lineup)
            plan.setup.check.announce(executor.progress.notify)
            for note in plan.cells[0].trial.conditions.rule_notes:
                executor.progress.notify(note)
            return replay_unplayed(lineup, number, deal)
        objects = [each for each in listed(strategies) if isinstance(each, Strategy)]
        no_jit, has_specs = given.pop("no_jit", False), len(objects) < len(listed(strategies))
        for option in [*given, *["deal"] * (deal is not None), *["strategy"] * has_specs]:
            raise BadInput(f"--{option} has no effect on a stored run, whose set-up is fixed. Leave it out.")
        folder = RunFolder.existing(source)
        stored = stored_fields(folder)
        return experiment_kind(stored["command"]).replay(stored, folder, objects, number, cell, no_jit)


def names_a_game(source: str | Path) -> bool:
    """Otherwise it names a folder. A bare word that is neither is probably a game misspelled."""
    if isinstance(source, str) and tidy(source) in game_names():
        return True
    if isinstance(source, str) and source.isalpha() and not os.path.exists(source):  # noqa: PTH110 - takes any text
        raise unknown("game or folder", source, game_names())
    return False
