"""Keeping a finished batch's result in step with its subfolders, to which `resume` may add games."""

import os
from dataclasses import replace
from pathlib import Path

from simulator.commands.batch.document import Batch, timing_of
from simulator.commands.common.result import stored_document
from simulator.commands.common.storing import store
from simulator.errors import BadInput
from simulator.reporting.documents import GameDocument
from simulator.storage.folder import RunFolder, subfolder_names


def update_batch_around(part: RunFolder) -> RunFolder | None:
    """If a finished batch has other figures for this finished run, store its own there, and return that folder."""
    folder = RunFolder(Path(os.path.normpath(part.path / "..")))
    if _updated(folder, part) is None:  # so a folder that needs no change is not even locked
        return None
    with folder.locked():
        if batch := _updated(folder, part):
            store(batch, folder)
    return folder


def _updated(folder: RunFolder, part: RunFolder) -> Batch | None:
    """Return the batch in a folder with the figures of this subfolder, or None if it has those or is no batch."""
    try:
        batch = stored_document(folder)
    except BadInput:  # a run may lie in any folder
        return None
    if not isinstance(batch, Batch) or not isinstance(own := stored_document(part), GameDocument):
        return None
    names, subfolder = subfolder_names(str(each.name) for each in batch.experiments), part.path.resolve().name
    experiments = [
        replace(own, name=each.name, saved=each.saved) if name == subfolder else each
        for name, each in zip(names, batch.experiments, strict=True)
    ]
    if experiments == batch.experiments:
        return None
    return replace(batch, experiments=experiments, timing=timing_of(experiments))
