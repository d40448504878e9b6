"""The command `diff`: what differs between two stored runs, and what that changed."""

import sys
from typing import Any

from simulator.commands.common.command import command
from simulator.commands.common.result import GameResult, Result, TidyTable
from simulator.commands.common.storing import store
from simulator.commands.diff.comparing import compare_runs
from simulator.commands.diff.document import Diff
from simulator.commands.diff.options import DiffOptions
from simulator.storage.folder import RunFolder


class DiffResult(GameResult):
    """The result of `diff`. `setup` lists what differs in the set-ups, and `changes` has a row for each figure."""

    document_class = Diff

    setup: list[dict[str, Any]]  # type: ignore[assignment]
    changes: TidyTable
    runs: list[dict[str, Any]]
    axes: list[str]
    notes: list[str]


@command(DiffOptions, place=115, example="cardsim diff results/runs/before results/runs/after")
def diff(options: DiffOptions) -> DiffResult:
    """Compare two stored runs.

    It lists the settings that differ, and then each figure of B minus that of A. The confidence intervals are
    simultaneous, so chance alone seldom shows any change.

    Returns:
        The differences in the set-ups, and the change in each rate and mean.
    """
    runs = [Result.of_folder(RunFolder.existing(folder)) for folder in (options.a, options.b)]
    document = compare_runs(*(run.document for run in runs)).with_finding()
    for run in () if options.quiet else runs:
        for notice in run.notices:
            print(f"{run.saved}: {notice}", file=sys.stderr)
    if options.out is None:
        return DiffResult.of(document)
    with (folder := RunFolder.for_new_run(options.out)).claimed():
        result = DiffResult.of(store(document, folder))
    if document.changes:
        result.save_plots()
    return result
