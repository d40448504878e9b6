"""Playing a study's experiments one after another, each in a subfolder of its own."""

from collections.abc import Sequence
from pathlib import Path

from simulator.documents import Document, opening
from simulator.errors import located
from simulator.execution.executor import Executor
from simulator.experiments.execute import (
    carry_on,
    check_has_folder,
    checkpoint_header,
    complete,
    execute,
    store,
)
from simulator.experiments.plan import Plan
from simulator.experiments.stored import stored_plan
from simulator.experiments.study_file import Experiment, Study
from simulator.storage.disk import damaged, write_json
from simulator.storage.folder import CHECKPOINT, RunFolder, subfolder_names
from simulator.usercode.strategy import Strategy


def execute_batch(study: Study, executor: Executor, out: str | Path | None) -> Document:
    """Play a study from the start."""
    for experiment in study.experiments:
        check_has_folder(experiment.plan, out)
    if out is None:
        _prepare(study, executor)
        return _play(study, executor, None)
    folder = RunFolder.for_new_run(out)
    with folder.claimed(), folder.saying_what_is_kept():
        experiments = [{"name": each.name, **checkpoint_header(each.plan)} for each in study.experiments]
        write_json(folder.path / CHECKPOINT, _header(study) | {"experiments": experiments})
        with folder.undone_if_refused():
            _prepare(study, executor)
        return store(_play(study, executor, folder), folder)


def resume_batch(folder: RunFolder, executor: Executor, objects: Sequence[Strategy]) -> Document:
    """Finish a study from its checkpoint. The study file is not read again."""
    checkpoint = folder.checkpoint()
    try:
        title = checkpoint["title"]
        stored = [(each["name"], each) for each in checkpoint["experiments"]]
    except (LookupError, TypeError, AttributeError) as error:
        raise damaged(folder.path / CHECKPOINT, error) from None
    study = Study(title, [Experiment(name, stored_plan(each, folder, objects)) for name, each in stored])
    with folder.locked(), folder.saying_what_is_kept():
        return folder.result() if folder.is_finished else store(_play(study, executor, folder), folder)


def _header(study: Study) -> Document:
    return opening("batch") | {"title": study.title}


def _prepare(study: Study, executor: Executor) -> None:
    """A strategy that cannot be compiled is found before the first game."""
    for experiment in study.experiments:
        with located(experiment.name):
            executor.prepare(experiment.plan.jobs)


def _play(study: Study, executor: Executor, folder: RunFolder | None) -> Document:
    documents = []
    subfolders = subfolder_names(experiment.name for experiment in study.experiments)
    for number, (experiment, subfolder) in enumerate(zip(study.experiments, subfolders, strict=True), 1):
        executor.progress.notify(f"Experiment {number} of {len(study.experiments)}: {experiment.name}")
        documents.append(
            {
                "name": experiment.name,
                **_play_one(experiment.plan, executor, folder and RunFolder(folder.path / subfolder)),
            }
        )
    seconds = sum(each["timing"]["seconds"] for each in documents)
    games = round(sum(each["timing"]["seconds"] * each["timing"]["games_per_second"] for each in documents))
    return complete(_header(study) | {"experiments": documents}, games, seconds, folder)


def _play_one(plan: Plan, executor: Executor, folder: RunFolder | None) -> Document:
    if folder is None:
        return execute(plan, executor, None)
    if folder.is_finished:
        return folder.result() | {"saved": str(folder.path)}
    if (folder.path / CHECKPOINT).exists():
        return carry_on(plan, executor, folder)
    return execute(plan, executor, folder.path)
