"""Extending a stored run: playing on from where it stands, towards another goal.

A goal is a value for some of GOAL_OPTIONS. It replaces all of those in the run's set-up. A command takes part by
declaring them, and by giving its experiment a `take_over`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from simulator.commands.common.command import find_command
from simulator.commands.common.experiment import experiment_class
from simulator.commands.common.stored import StoredRun
from simulator.errors import BadInput
from simulator.execution.executors import Executor
from simulator.inputs.text import shell_line
from simulator.storage.extension import Extension
from simulator.storage.folder import RunFolder
from simulator.storage.game_rows import kept_options

GOAL_OPTIONS = ("games", "precision", "until_decided")

_FIXED_SIZE = (
    "The intervals will be those of a run whose size was fixed beforehand. If you add games until a verdict appears, "
    "chance gives one more often than they say. To stop by the result, use {}."
)


def extend(folder: RunFolder, goal: Mapping[str, Any], objects: Sequence[Any], executor: Executor) -> None:
    """Play a run on to this goal, or with none finish the extension that it holds. The folder then has its result."""
    extension = Extension(folder)
    with extension.opened():
        if extension.is_finished:  # its files were being moved into place
            extension.promote()
        source: RunFolder
        if extension.holds_run:
            source, stored = extension, StoredRun(folder, extension.checkpoint(), objects, strict=None)
        else:
            source, stored = folder, StoredRun.open(folder.path, objects, strict=None)
        experiment_type = experiment_class(stored.command)
        _check_goal(stored, goal)
        changes = {name: goal.get(name) for name in GOAL_OPTIONS}
        is_new = goal and any(stored.fields["setup"].get(name) != value for name, value in changes.items())
        if not (is_new or source is extension):
            return
        if source.is_finished:  # its result does not say what it keeps
            stored = replace(stored, changes=kept_options(folder))
        experiment = experiment_type.restore(stored)
        if is_new:
            earlier = experiment
            experiment = experiment_type.restore(replace(stored, changes={**stored.changes, **changes}))
            with extension.saying_what_is_kept():
                experiment.prepare(executor)
                notices = experiment.take_over(earlier, source, stored.fields, extension)
            for notice in [*notices, *_notices_on(stored, goal)]:
                executor.status.notify(notice)
        experiment.resume(executor, extension)
        extension.promote()
    announce_old_pages(folder, executor)


def announce_old_pages(folder: RunFolder, executor: Executor) -> None:
    """Say how to draw the plots and the report again, if a folder whose result has changed holds any."""
    if any((folder.path / name).exists() for name in ("plots", "report.html")):
        again = shell_line(["cardsim", "report", str(folder.path)])
        executor.status.notify(f"The plots and the report still show the earlier games. Renew them with: {again}")


def _goal_options_of(stored: StoredRun) -> list[str]:
    return [name for name in GOAL_OPTIONS if name in find_command(stored.command).options_class.declared()]


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _check_goal(stored: StoredRun, goal: Mapping[str, Any]) -> None:
    """Raise BadInput unless the run's command can be extended, and takes each option of the goal."""
    if goal and (reason := experiment_class(stored.command).why_no_extension):
        raise BadInput(f"{stored.folder.path} {reason.format(command=stored.command)}")
    allowed = _goal_options_of(stored)
    for name in goal.keys() - allowed:
        raise BadInput(
            f"{stored.folder.path} is from {stored.command}, which takes no {_flag(name)}. "
            f"Give {' or '.join(map(_flag, allowed))}."
        )


def _notices_on(stored: StoredRun, goal: Mapping[str, Any]) -> list[str]:
    """Return what the user must know of a goal that is only a number of games."""
    rules = [name for name in reversed(_goal_options_of(stored)) if name != "games"]
    if not rules or goal.keys() & rules:
        return []
    dropped = [
        f"{_flag(name)} no longer applies. Give it again to keep it, with --games as its cap."
        for name in rules
        if name in stored.fields["setup"]
    ]
    return [_FIXED_SIZE.format(" or ".join(map(_flag, rules))), *dropped]
