"""The command `resume`: finishing whatever a folder holds, or adding games to it."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from simulator.commands.common.command import CommandOption, Scope, argument, command, reworded, switch
from simulator.commands.common.options import (
    Count,
    ExecutorOptions,
    Number,
    RateOptions,
    Specs,
    Switch,
    objects_option,
)
from simulator.commands.common.result import Result, result_of
from simulator.inputs.text import as_list
from simulator.storage.extension import Extension
from simulator.storage.folder import RunFolder


@dataclass
class ResumeOptions(ExecutorOptions):
    """The options of `resume`. Those of the scope SETUP say how far the run is to go."""

    folder: CommandOption[str | Path, str | Path] = argument("DIR", "The folder of a stopped or a finished run.")
    strategies: Specs = objects_option()
    _: KW_ONLY
    games: Count = reworded(RateOptions, "games", "Go on to this many games in all, or for each cell.")
    precision: CommandOption[Number, float | None] = reworded(
        RateOptions, "precision", "Go on until the figures are known to within X. --games is then the maximum."
    )
    until_decided: Switch = switch("Go on until every pair of strategies has a verdict. --games is then the maximum.")


@command(ResumeOptions, place=110, example="cardsim resume results/runs/decks --games 5M")
def resume(options: ResumeOptions) -> Result:
    """Finish a stopped run, or add games to a run.

    The result is the same as if the run had never stopped. If no games are left to play, it prints the stored result.

    Returns:
        The result, of the class that the run's own command returns.
    """
    from simulator.commands.batch.updating import update_batch_around
    from simulator.commands.common.experiment import experiment_class
    from simulator.commands.common.extending import announce_old_pages, extend
    from simulator.commands.common.stored import StoredRun
    from simulator.execution.executors import Executor

    folder, objects = RunFolder.existing(options.folder), as_list(options.strategies)
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        if (goal := options.values(Scope.SETUP)) or Extension(folder).path.exists():
            extend(folder, goal, objects, executor)
        if folder.is_finished:
            if batch := update_batch_around(folder):  # also without a goal, since a crash may have come between
                executor.status.notify(f"The result of the batch in {batch.path} now has these figures too.")
                announce_old_pages(batch, executor)
            result = Result.of_folder(folder)
            for notice in result.notices:
                executor.status.notify(notice)
            return result
        stored = StoredRun(folder, folder.checkpoint(), objects, strict=None)
        return result_of(experiment_class(stored.command).restore(stored).resume(executor, folder))
