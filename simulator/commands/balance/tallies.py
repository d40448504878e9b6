"""The tallies of a balance, by line-up and number of deals, and their file.

Every decision of a balance follows from its seed and its tallies. So a stopped or an extended run simply starts again,
and finds here whatever it has played before.
"""

import gzip
import io
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence

from simulator.execution.jobs import JobProgress, JobTracker
from simulator.reporting.documents import Json
from simulator.statistics.event_sums import PLAYED
from simulator.statistics.tally import Tally
from simulator.storage.disk import append, damaged
from simulator.storage.folder import RunFolder

TALLIES = "tallies.jsonl.gz"
_COMPRESSION = 4  # higher levels take longer than the games of a first look


class TallyLog:
    """Tallies, each under a key for its line-up and its first deal. They are kept compressed, as there are thousands.

    Attributes:
        seconds: The time that their games took.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self._lines: defaultdict[str, dict[int, bytes]] = defaultdict(dict)
        self._unsaved: list[bytes] = []
        self._saved_bytes = 0

    def add(self, key: str, progress: JobProgress) -> None:
        """Keep the tally of a finished job."""
        self._lines[key][progress.deals] = packed = gzip.compress(_line_of(key, progress), _COMPRESSION, mtime=0)
        self._unsaved.append(packed)

    def _take_in(self, line: bytes) -> bytes:
        key, deals, _ = json.loads(line)
        self._lines[key][deals] = packed = gzip.compress(line, _COMPRESSION, mtime=0)
        return packed

    def progress_towards(self, key: str, deals: int) -> JobProgress:
        """Return the furthest that a job of so many deals is known to have come."""
        if not (known := max((each for each in self._lines[key] if each <= deals), default=0)):
            return JobProgress()
        tally = Tally.from_json(json.loads(gzip.decompress(self._lines[key][known]))[2])
        return JobProgress(known, tally, "games" if known == deals else None)

    def save(self, folder: RunFolder, under_way: Sequence[tuple[str, JobProgress]] = ()) -> Json:
        """Append the new tallies to the folder's file, and return the fields that its checkpoint must hold."""
        if content := b"".join(self._unsaved):
            append(folder.path / TALLIES, self._saved_bytes, content)
            self._saved_bytes, self._unsaved = self._saved_bytes + len(content), []
        lines = [_line_of(*each).decode() for each in under_way]
        return {"seconds": self.seconds, "bytes": self._saved_bytes, "under_way": lines}

    def load(self, folder: RunFolder, fields: Json, is_moving: bool = False) -> None:
        """Read the tallies that a checkpoint's fields name, or raise BadInput if they are damaged.

        Without "bytes", the whole file is read. `is_moving` means that they are to be saved in another folder.
        """
        path = folder.path / TALLIES
        try:
            self.seconds, size = float(fields.get("seconds", 0)), fields.get("bytes")
            content = b"" if size == 0 else path.read_bytes()[:size]
            if size not in (None, len(content)):
                raise ValueError(f"it has {len(content):,} of its {size:,} bytes")
            for line in gzip.GzipFile(fileobj=io.BytesIO(content)):
                self._take_in(line)
            self._unsaved = [self._take_in(line.encode()) for line in fields.get("under_way", [])]
        except (OSError, EOFError, zlib.error, ValueError, TypeError) as error:
            raise damaged(path, getattr(error, "strerror", None) or error) from None
        self._saved_bytes = 0 if is_moving else len(content)
        self._unsaved[:0] = [content] if is_moving else []


def _line_of(key: str, progress: JobProgress) -> bytes:
    return f"{json.dumps([key, progress.deals, progress.tally.to_json()], separators=(',', ':'))}\n".encode()


def _trimmed(progress: JobProgress, keeps_events: bool) -> JobProgress:
    """Return a copy without the scores, which no measure reads, and perhaps without the bulky counts of events."""
    tally = Tally()
    tally.add(progress.tally)
    tally["scores"].clear()
    if not keeps_events:
        tally["events"].clear()
        for key in [key for key in tally["batches"] if key[1] < PLAYED]:
            del tally["batches"][key]
    return JobProgress(progress.deals, tally)


class LoggingTracker(JobTracker):
    """A tracker whose jobs go on from a log, and add to it.

    Args:
        wanted: The key and the deals of each job.
        keeps_events: Whether the log gets the counts of events. If not, those in `progress` may miss earlier games.
        checkpoint: It is given the jobs that are under way.
    """

    def __init__(
        self,
        log: TallyLog,
        wanted: Sequence[tuple[str, int]],
        keeps_events: bool,
        checkpoint: Callable[[Sequence[tuple[str, JobProgress]]], None],
    ) -> None:
        super().__init__(0)
        self._log, self._keys, self._checkpoint = log, [key for key, _ in wanted], checkpoint
        self._keeps_events = keeps_events
        self.progress, self.seconds = [log.progress_towards(*each) for each in wanted], log.seconds
        self._unlogged = {place: each.deals for place, each in enumerate(self.progress) if not each.stopped}

    def save(self) -> None:
        self._log.seconds, under_way = self.seconds, []
        for place, logged_deals in list(self._unlogged.items()):
            key, progress = self._keys[place], self.progress[place]
            if progress.stopped:
                self._log.add(key, _trimmed(progress, self._keeps_events))
                del self._unlogged[place]
            elif progress.deals > logged_deals:
                under_way.append((key, _trimmed(progress, self._keeps_events)))
        self._checkpoint(under_way)
