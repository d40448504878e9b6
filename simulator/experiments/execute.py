"""Carrying out a plan, with or without a folder, from the start or from a checkpoint."""

from pathlib import Path

from simulator.documents import Document
from simulator.errors import BadInput
from simulator.execution.checkpoints import SavedLedger
from simulator.execution.executor import Executor
from simulator.execution.runner import Ledger
from simulator.experiments.plan import Plan
from simulator.experiments.stored import local_facts, remember_origin
from simulator.reporting.csv_files import write_tables
from simulator.reporting.findings import finding_of
from simulator.storage.disk import write_json
from simulator.storage.folder import RESULT, RunFolder
from simulator.storage.game_rows import GameRows, Source


def check_has_folder(plan: Plan, out: object) -> None:
    if plan.method.keep_games and out is None:
        raise BadInput("--keep-games needs a folder to write to. Leave out --no-save, or in Python give out=.")


def execute(plan: Plan, executor: Executor, out: str | Path | None) -> Document:
    """Play a plan from the start, and save it in `out` if that is given."""
    check_has_folder(plan, out)
    if out is None:
        ledger = Ledger(len(plan.jobs))
        _play(plan, executor, ledger)
        return _document(plan, ledger, None)
    folder = RunFolder.for_new_run(out)
    with folder.claimed(), folder.saying_what_is_kept():
        saved = _saved_ledger(plan, folder)
        saved.save()
        remember_origin(folder, plan)
        with folder.undone_if_refused():
            executor.prepare(plan.jobs)
        return _finish(plan, executor, folder, saved)


def carry_on(plan: Plan, executor: Executor, folder: RunFolder) -> Document:
    """Play what the folder's checkpoint shows to be left."""
    with folder.locked(), folder.saying_what_is_kept():
        if folder.is_finished:  # by another process, just now
            return folder.result()
        ledger = _saved_ledger(plan, folder)
        ledger.restore(folder.checkpoint())
        return _finish(plan, executor, folder, ledger)


def _saved_ledger(plan: Plan, folder: RunFolder) -> SavedLedger:
    sources, place = {}, 0
    for number, cell in enumerate(plan.cells, 1):
        lineup = cell.trial.jobs[0].lineup
        labels = [entrant.label for entrant in lineup.entrants]
        sources[place] = Source(labels, lineup.conditions.players, lineup.games_per_deal, number if plan.axes else None)
        place += len(cell.trial.jobs)
    rows = GameRows(folder.path, sources) if plan.method.keep_games else None
    return SavedLedger(folder, checkpoint_header(plan), plan.jobs, rows)


def checkpoint_header(plan: Plan) -> Document:
    """All that is needed to make the plan again."""
    return plan.header | {"local": local_facts(plan)}


def _play(plan: Plan, executor: Executor, ledger: Ledger) -> None:
    for note in plan.notes:
        executor.progress.notify(note)
    if plan.method.no_jit:
        executor.progress.notify("Plain Python is hundreds of times slower than compiled code, so keep --games small.")
    executor.play(plan.jobs, ledger)


def _finish(plan: Plan, executor: Executor, folder: RunFolder, ledger: Ledger) -> Document:
    _play(plan, executor, ledger)
    ledger.save()
    return store(_document(plan, ledger, folder), folder)


def store(document: Document, folder: RunFolder) -> Document:
    """Write a finished run. The result comes last, since it marks the folder as finished."""
    write_tables(document, folder.path)
    write_json(folder.path / RESULT, document)
    folder.remove_checkpoint()
    return document


def _document(plan: Plan, ledger: Ledger, folder: RunFolder | None) -> Document:
    games = sum(standing.tally["games"][()] for standing in ledger.standings)
    return complete(plan.header | plan.fields(ledger.standings), games, ledger.seconds, folder)


def complete(document: Document, games: int, seconds: float, folder: RunFolder | None) -> Document:
    """Add the fields that close every document."""
    return document | {
        "finding": finding_of(document),
        "timing": {"seconds": seconds, "games_per_second": games / max(seconds, 1e-9)},
        "saved": str(folder.path) if folder else None,
    }
