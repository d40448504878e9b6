"""The progress of jobs, stored in a run's folder."""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from simulator.compat import checkpoints as version_1_0
from simulator.errors import BadInput
from simulator.execution.driver import BALANCED
from simulator.execution.jobs import Job, JobProgress, JobTracker
from simulator.statistics.tally import Rows, Tally
from simulator.storage.disk import CHECKSUM, FileInUse, append, damaged, read_checked, with_checksum, write_json
from simulator.storage.extension import Extension
from simulator.storage.folder import CHECKPOINT, FINISHED_JOBS, GAMES, STARTING_TALLIES, TALLIES, RunFolder
from simulator.storage.game_rows import GameRows
from simulator.storage.parts import first_parts, inspect_part
from simulator.version import FORMAT

_IDENTITY = ("game", "setup")  # the fields that tie stored tallies to their run
_OPTIONAL = ("checked_deals", "least_deals")  # of a job's progress; they are stored unless they are 0


class CheckpointedTracker(JobTracker):
    """A tracker that saves checkpoints. `header` says what is being played, and goes into each of them.

    Jobs finish in order. Each finished one is appended to a file once, so a checkpoint stays small in a large sweep.
    For the same reason, the tallies that an extension starts from are written once, into a file of their own.
    """

    def __init__(self, folder: RunFolder, header: dict[str, Any], jobs: Sequence[Job], rows: GameRows | None) -> None:
        super().__init__(len(jobs))
        self._folder, self._header, self._jobs, self._rows = folder, header, jobs, rows
        self._finished_jobs = self._finished_bytes = self._finished_checksum = 0
        self._earlier_games = 0  # in an extension, the kept games that lie in the folder of the run
        self._start: int | None = None  # in an extension, the checksum of the tallies that it starts from
        self._deals_at_start = [0] * len(jobs)

    def restore(self, checkpoint: dict[str, Any]) -> None:
        """Go on from a checkpoint, or raise BadInput if it is damaged. Anything written after it is dropped."""
        self.read_checkpoint(checkpoint)
        if version_1_0.lacks_checksums(checkpoint):
            self._forget_outdated()

    def read_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Take the progress that a checkpoint holds, or raise BadInput if it is damaged. Nothing is written."""
        is_old = version_1_0.lacks_checksums(checkpoint)
        with _reporting_damage(self._folder.path / CHECKPOINT):
            progress = version_1_0.with_unknown_checksums(checkpoint["progress"]) if is_old else checkpoint["progress"]
            self._finished_jobs, self._finished_bytes = int(progress["finished_jobs"]), int(progress["finished_bytes"])
            self.seconds = float(progress["seconds"])
            if checkpoint["seed"] != self._header["seed"]:
                raise ValueError("it has two different seeds")
            with _reporting_damage(self._folder.path / FINISHED_JOBS):
                finished = self._read_finished(progress["finished_checksum"])
            restored = [*finished, *map(_from_json, progress["under_way"])]
            if "start" in progress:
                restored += self._read_start(progress["start"])[len(restored) :]
            if len(restored) > len(self._jobs):
                raise ValueError("it has more tallies than the set-up has jobs")
            self.progress[: len(restored)] = restored
            for place, job_progress in reversed(list(enumerate(restored))):
                try:
                    _check_progress(self._jobs[place], job_progress, is_old)
                except ValueError as error:
                    source = f" (line {place + 1} of {FINISHED_JOBS})" if place < len(finished) else ""
                    raise ValueError(f"{error}{source}") from None
            if self._rows:
                self._earlier_games = int(progress.get("earlier_games", 0))
                self._rows.restore(progress["parts"], progress["part_checksums"], self._kept - self._earlier_games)
            elif progress["parts"]:
                raise ValueError("it names kept games, but its set-up keeps none")

    def read_tallies(self, result: dict[str, Any]) -> None:
        """Take the progress with which the run finished, or raise BadInput if that or a kept game is damaged."""
        path = self._folder.path / TALLIES
        stored = read_checked(path)
        with _reporting_damage(path):
            if any(stored[name] != result[name] for name in _IDENTITY):
                raise ValueError("it belongs to another run")
            self.seconds, self.progress = float(stored["seconds"]), list(map(_from_json, stored["jobs"]))
            for job, progress in zip(self._jobs, self.progress, strict=True):
                _check_progress(job, progress, is_old=False)
        for part in first_parts(self._folder.path / GAMES, self._kept):
            inspect_part(part, None)

    def take_over(self, earlier: "CheckpointedTracker") -> None:
        """Go on from the progress of the same jobs under another goal, and write a checkpoint.

        `earlier` is that of the run which this one extends, or that of an extension in this same folder.
        """
        self.seconds = earlier.seconds
        for place, (job, was) in enumerate(zip(self._jobs, earlier.progress, strict=True)):
            self.progress[place] = progress = replace(was, least_deals=max(was.deals, was.least_deals))
            progress.stopped = job.reason_to_stop(progress)
        if earlier._folder.path == self._folder.path:
            self._rows, self._earlier_games = earlier._rows, earlier._earlier_games
        else:
            self._earlier_games = self._kept
        self._write_start()
        self._write_checkpoint()  # before any file that the old one names is changed

    def _write_start(self) -> None:
        stored = with_checksum({"format": FORMAT, "command": "tallies", "jobs": list(map(_to_json, self.progress))})
        self._start, self._deals_at_start = stored[CHECKSUM], [each.deals for each in self.progress]
        write_json(self._folder.path / STARTING_TALLIES.format(self._start), stored, indent=None)

    def _read_start(self, checksum: int) -> list[JobProgress]:
        path = self._folder.path / STARTING_TALLIES.format(checksum)
        with _reporting_damage(path):
            progress = list(map(_from_json, read_checked(path)["jobs"]))
        self._start, self._deals_at_start = checksum, [each.deals for each in progress]
        return progress

    def forget_tallies(self) -> None:
        """Leave every job to be played again from its first deal, at least as far as it had come."""
        self.progress = [JobProgress(least_deals=max(each.deals, each.least_deals)) for each in self.progress]
        self.seconds = 0.0

    def finish(self) -> None:
        if self._rows and isinstance(self._folder, Extension):
            self._rows.merge(self._folder, self._earlier_games)
        stored = {"format": FORMAT, "command": "tallies", **{name: self._header[name] for name in _IDENTITY}}
        stored |= {"seconds": self.seconds, "jobs": list(map(_to_json, self.progress))}
        write_json(self._folder.path / TALLIES, with_checksum(stored), indent=None)

    def _read_finished(self, checksum: int | None) -> list[JobProgress]:
        path = self._folder.path / FINISHED_JOBS
        content = path.read_bytes()[: self._finished_bytes] if self._finished_jobs else b""
        if len(content) != self._finished_bytes:
            raise ValueError(f"it has {len(content):,} of its {self._finished_bytes:,} bytes")
        self._finished_checksum, lines = zlib.crc32(content), content.splitlines()
        if checksum not in (None, self._finished_checksum) or len(lines) != self._finished_jobs:
            raise ValueError("it has changed since it was written")
        return [_from_json(json.loads(line)) for line in lines]

    def _games(self, places: Sequence[int]) -> int:
        return sum(self.progress[place].deals * self._jobs[place].lineup.games_per_deal for place in places)

    @property
    def _kept(self) -> int:
        """The games so far of the jobs that keep their rows."""
        return self._games([place for place, job in enumerate(self._jobs) if job.keep_rows])

    def _forget_outdated(self) -> None:
        places = range(len(self._jobs))
        outdated = {place for place in places if _is_outdated(self._jobs[place], self.progress[place])}
        if not outdated:
            return
        if self._rows and any(self._jobs[place].keep_rows for place in outdated):  # a part mixes several jobs
            outdated |= {place for place in places if self._jobs[place].keep_rows}
            self._rows.restore([], [], 0)
        again = self._games(list(outdated))
        self.seconds *= 1 - again / self._games(places)
        for place in outdated:
            self.progress[place] = JobProgress()
        self.notices.append(version_1_0.PLAYED_AGAIN.format(games=again))
        self._finished_jobs = self._finished_bytes = self._finished_checksum = 0
        self._write_checkpoint()  # before any file that the old one names is changed

    def add_rows(self, job: int, first_game: int, rows: Rows) -> None:
        if self._rows:
            self._rows.add(job, first_game, rows)

    def save(self) -> None:
        if self._rows:
            self._rows.flush()
        unsaved = self.progress[self._finished_jobs :]
        finished = next((place for place, each in enumerate(unsaved) if not each.stopped), len(unsaved))
        if finished:
            lines = "".join(json.dumps(_to_json(each)) + "\n" for each in unsaved[:finished]).encode()
            append(self._folder.path / FINISHED_JOBS, self._finished_bytes, lines)
            self._finished_jobs += finished
            self._finished_bytes += len(lines)
            self._finished_checksum = zlib.crc32(lines, self._finished_checksum)
        try:
            self._write_checkpoint()
        except FileInUse:
            if finished < len(unsaved):  # otherwise the result is about to take its place
                raise

    def _write_checkpoint(self) -> None:
        begun = (place for place, each in enumerate(self.progress) if each.deals != self._deals_at_start[place])
        under_way = self.progress[self._finished_jobs : max((self._finished_jobs, *begun)) + 1]
        progress = {
            "seconds": self.seconds,
            "finished_jobs": self._finished_jobs,
            "finished_bytes": self._finished_bytes,
            "finished_checksum": self._finished_checksum,
            "under_way": list(map(_to_json, under_way)),
            "parts": list(self._rows.parts) if self._rows else [],
            "part_checksums": list(self._rows.parts.values()) if self._rows else [],
            **({"earlier_games": self._earlier_games} if self._earlier_games else {}),
            **({} if self._start is None else {"start": self._start}),
        }
        self._folder.write_checkpoint(self._header | {"progress": progress})


def _check_progress(job: Job, progress: JobProgress, is_old: bool) -> None:
    """Raise ValueError unless this progress can have come from this job."""
    lineup, is_last = job.lineup, progress.deals >= job.deals
    endings = ("decided", "precision", "cap" if is_last else None) if job.stop else ("games" if is_last else None,)
    if not 0 <= progress.deals <= max(job.deals, progress.least_deals) or progress.stopped not in endings:
        raise ValueError(f"a job's {progress.deals:,} deals do not fit the {job.deals:,} of the set-up")
    counted, games = progress.tally["games"].total(), progress.deals * lineup.games_per_deal
    if counted != games:
        raise ValueError(f"a tally holds {counted:,} games where there should be {games:,}")
    if is_old:
        version_1_0.check_tally(progress.tally, lineup.config.players, len(lineup.entrants), lineup.seating == BALANCED)


def _is_outdated(job: Job, progress: JobProgress) -> bool:
    lineup = job.lineup
    return version_1_0.is_outdated(progress.tally, lineup.seating == BALANCED, lineup.game.losses_matter(lineup.config))


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except OSError as error:
        raise damaged(path, error.strerror) from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise damaged(path, error) from None


def _to_json(progress: JobProgress) -> dict[str, Any]:
    stored = {"deals": progress.deals, "stopped": progress.stopped, "tally": progress.tally.to_json()}
    return stored | {name: deals for name in _OPTIONAL if (deals := getattr(progress, name))}


def _from_json(stored: dict[str, Any]) -> JobProgress:
    tally, optional = Tally.from_json(stored["tally"]), {name: int(stored.get(name, 0)) for name in _OPTIONAL}
    return JobProgress(int(stored["deals"]), tally, stored["stopped"], **optional)
