"""The command `resume`: finishing whatever a folder holds."""

from dataclasses import dataclass
from pathlib import Path

from simulator.commands.common.command import CommandOption, Scope, argument, command
from simulator.commands.common.options import ExecutorOptions, Specs, objects_option
from simulator.commands.common.result import Result, result_of
from simulator.inputs.text import as_list
from simulator.storage.folder import RunFolder


@dataclass
class ResumeOptions(ExecutorOptions):
    """The options of `resume`."""

    folder: CommandOption[str | Path, str | Path] = argument("DIR", "The folder of a run that was stopped.")
    strategies: Specs = objects_option()


@command(ResumeOptions, place=110, example="cardsim resume results/runs/decks")
def resume(options: ResumeOptions) -> Result:
    """Finish a run that was stopped.

    The result is that of an unbroken run. Of a finished run it is simply printed.

    Returns:
        The result, of the class that the run's own command returns.
    """
    from simulator.commands.common.experiment import experiment_class
    from simulator.commands.common.stored import StoredRun
    from simulator.execution.executors import Executor

    folder = RunFolder.existing(options.folder)
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        if folder.is_finished:
            result = Result.of_folder(folder)
            for notice in result.notices:
                executor.status.notify(notice)
            return result
        stored = StoredRun(folder, folder.checkpoint(), as_list(options.strategies))
        return result_of(experiment_class(stored.command).restore(stored).resume(executor, folder))
