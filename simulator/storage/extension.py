"""The subfolder in which a stored run is extended. The run's own files stay as they are until that is finished."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from simulator.storage.disk import reporting_failure
from simulator.storage.folder import EXTENSION, GAMES, RESULT, RunFolder

_REPLACED = ".replaced-"  # starts the name of a folder of the run's that has made way for the extension's


class Extension(RunFolder):
    """A run's folder within that of the `run` which it extends. Its `games` holds only the games that it adds."""

    def __init__(self, run: RunFolder) -> None:
        super().__init__(run.path / EXTENSION)
        self.run = run

    @property
    def home(self) -> Path:
        return self.run.path

    @property
    def all_games(self) -> Path:
        """Where the run's kept games and its own are put together, before its result is written."""
        return self.path / f"all-{GAMES}"

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Lock the run and make this folder. Afterwards remove it, unless it holds something to go on from."""
        with self.run.locked():
            self._remove_if_spent()  # a killed process may have left it
            with reporting_failure(self.path):
                self.path.mkdir(exist_ok=True)
            try:
                yield
            finally:
                self._remove_if_spent()

    def _remove_if_spent(self) -> None:
        if not self.holds_run:
            shutil.rmtree(self.path, ignore_errors=True)

    def promote(self) -> None:
        """Move the files of this finished extension over the run's, the result last. After a crash, call it again."""
        self.remove_checkpoint()
        with reporting_failure(self.home):
            if self.all_games.exists():
                self.discard_games()
                self.all_games.rename(self.path / GAMES)
            for entry in sorted(self.path.glob("[!.]*"), key=lambda entry: entry.name == RESULT):
                target = self.home / entry.name
                if target.is_dir():
                    target.rename(self.path / f"{_REPLACED}{entry.name}")
                entry.replace(target)
        self.run.remove_checkpoint()
