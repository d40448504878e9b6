"""Finding, claiming and locking a run's folder."""

import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from simulator.errors import BadInput, CardsimError, StorageFailed, StrategyFailed
from simulator.inputs.files import path_of
from simulator.inputs.text import safe_name, shell_line
from simulator.storage.disk import (
    DRAFT_SUFFIX,
    FileInUse,
    read_checked,
    read_document,
    reporting_failure,
    with_checksum,
    write_json,
)

RUNS = Path("results", "runs")

RESULT = "result.json"
CHECKPOINT = "checkpoint.json"
FINISHED_JOBS = "checkpoint-jobs.jsonl"
STARTING_TALLIES = "checkpoint-start-{}.json"  # named by its checksum, so that a new one leaves the last intact
ORIGIN = "origin.json"
TALLIES = "tallies.json"
GAMES = "games"
EXTENSION = "extension.partial"  # the dot keeps it apart from the subfolders of a batch
_LOCK = ".lock"
_RESERVED_FOLDERS = re.compile(r"plots|games|con|prn|aux|nul|(com|lpt)\d")  # ours, and those of Windows


class RunFolder:
    """A folder that holds a run, or is about to. It is finished once it has a result."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def existing(cls, given: str | Path | None) -> "RunFolder":
        """Return the run in this folder, or for None the latest under results/runs."""
        if given is None:
            return cls(_latest())
        path = _as_path(given)
        path = path.parent if path.name in (RESULT, CHECKPOINT) and path.is_file() else path
        path = path.parent if path.name == EXTENSION else path
        if not path.is_dir():
            raise BadInput(f"There is no folder {path}.")
        if not cls(path).holds_run:
            raise BadInput(f"{path} is not the folder of a run: it has no {RESULT} and no {CHECKPOINT}.")
        return cls(path)

    @classmethod
    def for_new_run(cls, given: str | Path) -> "RunFolder":
        """Return a folder for a new run, having checked that it is free. Nothing is written yet."""
        folder = cls(_as_path(given))
        folder._check_free()
        return folder

    @property
    def is_finished(self) -> bool:
        """Whether it holds a result."""
        return (self.path / RESULT).exists()

    @property
    def holds_run(self) -> bool:
        """Whether it holds a result or a checkpoint."""
        return self.is_finished or (self.path / CHECKPOINT).exists()

    @property
    def home(self) -> Path:
        """The folder by which users know this run."""
        return self.path

    @property
    def how_to_resume(self) -> str:
        """The command that finishes or shows this run."""
        return shell_line(["cardsim", "resume", str(self.home)])

    def result(self) -> dict[str, Any]:
        """Return the stored result, or raise BadInput if the run is not finished."""
        if not self.is_finished or (self.path / EXTENSION / RESULT).exists():  # which leaves old files among new
            if not self.is_finished:
                self.checkpoint()
            raise BadInput(f"The run in {self.path} is not finished. Finish it with: {self.how_to_resume}")
        return read_document(self.path / RESULT)

    def checkpoint(self) -> dict[str, Any]:
        """Return the stored checkpoint, or raise BadInput if it is damaged."""
        return read_checked(self.path / CHECKPOINT)

    def write_checkpoint(self, document: dict[str, Any]) -> None:
        """Replace the checkpoint with this document and its checksum."""
        write_json(self.path / CHECKPOINT, with_checksum(document), indent=None)

    def _check_free(self) -> None:
        try:
            if self.holds_run:
                read_document(self.path / (RESULT if self.is_finished else CHECKPOINT))
                raise BadInput(
                    f"{self.path} holds an earlier run. Give another --out, or finish or show that run with: "
                    f"{self.how_to_resume}"
                )
            if self.path.exists() and not self.path.is_dir():
                raise BadInput(f"{self.path} is a file. Give a new or empty folder for --out.")
            if self.path.exists() and any(not _is_ignorable(entry) for entry in self.path.iterdir()):
                raise BadInput(f"{self.path} holds something else. Give a new or empty folder for --out.")
        except OSError as error:
            raise BadInput(f"Cannot use the folder {self.path}: {error.strerror}.") from None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder and lock it. If it is left empty, remove it again."""
        made = [path for path in (self.path, *self.path.parents) if not path.exists()]
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
            raise BadInput(f"Cannot make {self.path}: {error.strerror}. Give another --out, or --no-save.") from None
        except (OSError, UnicodeError) as error:
            raise StorageFailed(f"Cannot make {self.path}: {getattr(error, 'strerror', error)}.") from None
        try:
            with self.locked():
                self._check_free()
                yield
        finally:
            with suppress(OSError):  # only empty folders can go
                for path in made:
                    path.rmdir()

    @contextmanager
    def undone_if_refused(self) -> Iterator[None]:
        """Remove a new run's first files if BadInput is raised, so that bad input leaves nothing behind."""
        try:
            yield
        except BadInput:
            for name in (CHECKPOINT, ORIGIN):
                (self.path / name).unlink(missing_ok=True)
            raise

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the folder against other writers. The system frees the lock of a process that dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / _LOCK, timeout=0)
        with reporting_failure(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise BadInput(f"{self.path} is in use by another cardsim process. Wait for it, or stop it.") from None
        try:
            yield
        finally:
            if not (self.path / CHECKPOINT).exists():  # a finished folder holds nothing but the run
                with suppress(OSError):
                    (self.path / _LOCK).unlink()
            lock.release()

    @contextmanager
    def saying_what_is_kept(self) -> Iterator[None]:
        """Add a note to any failure or interruption, which says what was saved and how to go on."""
        try:
            yield
        except (CardsimError, KeyboardInterrupt) as error:
            if not isinstance(error, BadInput):
                go_on = f"To finish it: {self.how_to_resume}"
                if isinstance(error, StrategyFailed):
                    go_on = "Mended code plays other games, so it needs a new run."
                kept = f"What was played is kept in {self.home}. {go_on}"
                error.__notes__ = [kept if (self.path / CHECKPOINT).exists() else "Nothing was saved."]
            raise

    def discard_games(self) -> None:
        """Remove the kept games of a run that is to be played again."""
        with reporting_failure(self.path), suppress(FileNotFoundError):
            shutil.rmtree(self.path / GAMES)

    def discard_progress(self) -> None:
        """Remove all that an unfinished run has written."""
        self.remove_checkpoint()
        self.discard_games()
        with reporting_failure(self.path):
            (self.path / ORIGIN).unlink(missing_ok=True)

    def remove_checkpoint(self) -> None:
        """Remove the checkpoint and any drafts. One that is in use stays, which does no harm beside a result."""
        names = CHECKPOINT, FINISHED_JOBS, STARTING_TALLIES.format("*"), f".*{DRAFT_SUFFIX}"
        for path in [path for name in names for path in self.path.glob(name)]:
            with suppress(FileInUse), reporting_failure(path):
                path.unlink(missing_ok=True)


def fresh_path(name: str) -> Path:
    """Return a new path under results/runs. Its random part keeps apart runs that start in the same second."""
    return RUNS / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{secrets.token_hex(2)}"


def subfolder_names(names: Iterable[str]) -> list[str]:
    """Return the subfolder of each experiment of a batch. Stored batches rely on these names."""
    folders: dict[str, None] = {}
    for name in names:
        stem = safe_name(name) or "experiment"
        folder, number = stem, 1
        while folder in folders or _RESERVED_FOLDERS.fullmatch(folder):
            number += 1
            folder = f"{stem}-{number}"
        folders[folder] = None
    return list(folders)


def _as_path(given: str | Path) -> Path:
    try:
        if not str(given).strip():
            raise ValueError("it is empty")
        path = path_of(given)
        path.exists()
    except (OSError, ValueError, TypeError) as error:
        raise BadInput(f"{given!r} cannot name a folder: {getattr(error, 'strerror', error)}.") from None
    return path


def _is_ignorable(entry: Path) -> bool:
    """Return whether a file was left by a file browser, or by a run killed before its first checkpoint."""
    return entry.name in (_LOCK, ".DS_Store") or (entry.name.startswith(".") and entry.name.endswith(DRAFT_SUFFIX))


def _latest() -> Path:
    files = [file for name in (RESULT, CHECKPOINT) for file in RUNS.glob(f"*/{name}")]
    if not files:
        raise BadInput(f"There is no run under {RUNS} in this folder. Name a run's folder, or play one first.")
    return max(files, key=lambda file: file.stat().st_mtime_ns).parent
