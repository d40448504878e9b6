"""Finishing whatever a folder holds."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from simulator.api import experiment_kind
from simulator.execution.executor import Executor
from simulator.experiments.experiment import carry_on
from simulator.experiments.options import Options, Workers
from simulator.reporting.result import Result
from simulator.storage.folder import RunFolder
from simulator.usercode.strategy import Strategy


def resume(folder: str | Path, strategies: Iterable[Strategy] = (), **options: Unpack[Workers]) -> Result:
    """Finish a run that was stopped. Strategies that were given as objects must be given again."""
    run_folder, objects = RunFolder.existing(folder), list(strategies)
    with Executor(**Options.of(options, Workers)) as executor:
        if run_folder.is_finished:
            result = Result.of_folder(run_folder)
            for notice in result.notices:
                executor.progress.notify(notice)
            return result
        checkpoint = run_folder.checkpoint()
        experiment = experiment_kind(checkpoint["command"]).restore(checkpoint, run_folder, objects)
        return Result.of(carry_on(experiment, executor, run_folder))
