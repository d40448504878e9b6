"""Training a network to play one table."""

import base64
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import to_builtins

from simulator.commands.common.experiment import GameExperiment
from simulator.commands.common.rates import first_entrants_rates
from simulator.commands.common.setup import Setup, Sources, default_by, fill_seats, table_fields
from simulator.commands.train.document import MODEL_FILE, Against, Point, Training
from simulator.commands.train.options import TrainOptions
from simulator.commands.train.trainer import Trainer, training_table
from simulator.errors import BadInput, located, quoted
from simulator.execution.driver import ROTATING
from simulator.execution.executors import Executor
from simulator.execution.faults import naming_a_replay
from simulator.execution.jobs import Job, JobTracker, Lineup
from simulator.execution.runner import CHECKPOINT_SECONDS
from simulator.execution.status import StatusDisplay
from simulator.games.bundled import bundled_model
from simulator.games.specs import Entrant, read_spec
from simulator.games.table_config import PLAYERS
from simulator.inputs.files import path_of
from simulator.inputs.text import normalised
from simulator.jit.shared_data import aligned_copy
from simulator.kernel.match import MAX_ENTRANTS
from simulator.learning.model_files import Model
from simulator.learning.players import GOAL_BY
from simulator.learning.schedule import Schedule, with_rates_scaled
from simulator.learning.self_play import self_play_routine
from simulator.learning.weights import clip_weights, dequantise, initial_weights, quantise
from simulator.reporting.cells import By
from simulator.reporting.documents import Json, Timing
from simulator.storage.disk import FileInUse, damaged, writing
from simulator.storage.folder import CHECKPOINT, RunFolder

MIN_GAMES = 100

_FINE_TUNING_RATE = 0.5  # under --start, since full learning rates would undo what the model has learnt
_CURVE_STEPS = 10
_CURVE_SHARE, _RESULT_SHARE = 200, 25  # each evaluation plays the budget divided by this, on top of it
_MIN_MEASURED, _MAX_MEASURED = 200, 200_000


class TrainExperiment(GameExperiment):
    """A training run. Its curve is measured on deals that it does not train on, and its results on still others."""

    command = "train"
    why_no_replay = f"holds a training, which keeps no games. Replay its model: cardsim replay GAME -s {MODEL_FILE}"

    def __init__(self, options: TrainOptions, sources: Sources) -> None:
        super().__init__(options, sources)
        self.setup = setup = Setup.read(options.game, None, options, sources, lambda game: [], PLAYERS.default)
        game, self.config = setup.game, setup.config()
        if game.features is None:
            raise BadInput(f"{game.name} cannot be learnt: it has no features for a network.")
        self.by: By = options.by or default_by(game, self.config)
        self.against = sources.entrants(game, options.against)
        if len(self.against) >= MAX_ENTRANTS:
            raise BadInput(f"--against is given {len(self.against)} times, and the limit is {MAX_ENTRANTS - 1}.")
        usual = setup.default_games(game.features.default_games(self.config), self.config, self.against)
        self.budget = options.games or max(usual, MIN_GAMES)
        if self.budget < MIN_GAMES:
            raise BadInput(f"--games {self.budget} is too small a budget to train with. Give at least {MIN_GAMES}.")
        self.rivals = self.against or sources.entrants(game, game.features.measured_against)
        with located("--start"):
            self.initial, self._start_weights = self._read_start(options.start)
        self.others = [*self.rivals, *self.initial]
        self.plan()

    def plan(self) -> None:
        setup, game, self.weights = self.setup, self.setup.game, aligned_copy(self._start_weights)
        self.config = setup.check.config(self.config)
        own = [each for each in self.rivals if not each.is_built_in]
        self._plain = [own[place] for place in setup.check.places(self.config, own)]
        self.table = training_table(game, self.config, self.by, setup.seed, self.against, self._plain)
        rate = _FINE_TUNING_RATE if self.initial else 1.0
        self.schedule = Schedule(self.budget, with_rates_scaled(game.features.hyperparameters, rate))
        self.rounds, self.seconds = 0, 0.0
        self.curve: list[Point] = []

    def _read_start(self, given: object) -> tuple[list[Entrant], np.ndarray]:
        game = self.setup.game
        if given is None:
            return [], initial_weights(game.features.rows, self.setup.seed)
        if normalised(given) == game.expert and game.features.bundled_models:
            model = game.features.read(bundled_model(game, self.config, GOAL_BY[self.by]))
            return self.setup.sources.entrants(game, game.expert), dequantise(model.weights)
        if not isinstance(given, str | Path) or not normalised(given).endswith(".npz"):
            or_expert = f", or {game.expert}" if game.features.bundled_models else ""
            raise BadInput(f"{quoted(given)} is not a model. Give a FILE.npz from `cardsim train`{or_expert}.")
        model = game.features.read(self.setup.sources.folder / path_of(given))
        return self.setup.sources.entrants(game, [given]), dequantise(model.weights)

    def resolved_options(self) -> dict[str, Any]:
        return {
            "against": [each.as_typed for each in self.against],
            "start": self.initial[0].as_typed if self.initial else None,
            "games": self.budget,
            "by": self.by,
        }

    def prepare(self, executor: Executor) -> None:
        executor.prepare([Job(self.table.lineup, 1), *self._jobs(self.rivals, 1, 0)])
        self_play_routine()

    def load_progress(self, folder: RunFolder, checkpoint: Json) -> None:
        try:
            if progress := checkpoint["progress"]:
                self.weights[:] = np.frombuffer(base64.b64decode(progress["matrix"]), "<f4").reshape(self.weights.shape)
                self.rounds, self.seconds = int(progress["rounds"]), float(progress["seconds"])
                self.curve = [Point(**point) for point in progress["curve"]]
                clip_weights(self.weights)
        except (LookupError, TypeError, ValueError) as error:
            raise damaged(folder.path / CHECKPOINT, error) from None

    def play(self, executor: Executor, folder: RunFolder | None) -> Training:
        for note in self.config.rule_notes:
            executor.status.notify(note)
        try:
            with naming_a_replay(self.table.lineup):
                self._train(executor, folder)
                games = _measured(self.budget // _RESULT_SHARE)
                rates = self._measure(executor, self.rivals, games, self.budget + _MAX_MEASURED, executor.status)
        except BaseException:
            self._save(folder)
            raise
        return Training(
            **self.header(),
            **table_fields(self.setup.game, self.config),
            model=None if self.options.no_save else self._write_model(folder),
            by=self.by,
            games=self.budget,
            curve_against=self.rivals[0].as_typed,
            curve=self.curve,
            expert=self.setup.game.expert if self.setup.game.features.bundled_models else None,
            results=[Against(against=rival.as_typed, **each) for rival, each in zip(self.rivals, rates, strict=True)],
            timing=Timing.of(self.budget, self.seconds),
        )

    def _write_model(self, folder: RunFolder | None) -> str:
        path = (folder.path if folder else Path(tempfile.mkdtemp(prefix="cardsim-"))) / MODEL_FILE
        with writing(path) as file:
            file.write(self._model().to_bytes())
        return str(path)

    def _train(self, executor: Executor, folder: RunFolder | None) -> None:
        self.setup.check.sample([job.lineup for job in self._jobs(self.rivals, 1, 0)])
        schedule, trainer = self.schedule, Trainer([self.table], self.schedule)
        pool = executor.prepare([Job(self.table.lineup, 1)])
        stops = sorted({schedule.rounds * step // _CURVE_STEPS for step in range(_CURVE_STEPS + 1)})
        saved = time.perf_counter()
        for stop in stops[len(self.curve) :]:
            while self.rounds < stop:
                started = time.perf_counter()
                weights = trainer.train_round(self.rounds, self.weights, pool)
                self.weights, self.rounds = weights, self.rounds + 1  # together, whenever Ctrl-C comes
                self.seconds += time.perf_counter() - started
                played = schedule.games_after(self.rounds)
                executor.status.show(played, self.budget, played / self.seconds, False)
                if started - saved > CHECKPOINT_SECONDS:
                    self._try_to_save(folder, executor.status)
                    saved = time.perf_counter()
            games = _measured(self.budget // _CURVE_SHARE)
            (rates,) = self._measure(executor, self.rivals[:1], games, self.budget, StatusDisplay(quiet=True))
            self.curve.append(Point.of(schedule.games_after(stop), rates))

    def _try_to_save(self, folder: RunFolder | None, status: StatusDisplay) -> None:
        try:
            self._save(folder)
        except FileInUse as error:
            status.notify(f"{error} Training goes on, and it will be tried again.")

    def _save(self, folder: RunFolder | None) -> None:
        if folder:
            matrix = base64.b64encode(self.weights.astype("<f4").tobytes()).decode()
            state = {"rounds": self.rounds, "seconds": self.seconds, "curve": to_builtins(self.curve), "matrix": matrix}
            self.save_progress(folder, state)

    def _model(self) -> Model:
        games = self.schedule.games_after(self.rounds)
        return self.setup.game.features.model(self.config, self.by, games, quantise(self.weights))

    def _jobs(self, rivals: Sequence[Entrant], games: int, skip: int) -> list[Job]:
        game, model = self.setup.game, self._model()
        # With the weights in its digest, the differential check samples the rivals against each network anew.
        player = replace(read_spec(game, game.features.strategy(model, "model"), Path()), source_digest=model.digest)
        jobs = []
        for rival in rivals:
            seated = fill_seats([player, rival], self.config.players)
            in_python = frozenset(range(1, len(seated)) if rival in self._plain else ())
            jobs.append(
                Job(Lineup(game, self.config, seated, ROTATING, self.setup.seed, self.by, in_python), games, skip)
            )
        return jobs

    def _measure(
        self, executor: Executor, rivals: Sequence[Entrant], games: int, skip: int, status: StatusDisplay
    ) -> list[dict[str, Any]]:
        """Return the rates of the network as it is now, in one seat at a table of each rival."""
        tracker = JobTracker(len(rivals))
        briefly = self.rounds < self.schedule.rounds
        self.setup.check.play(executor, self._jobs(rivals, games, skip), tracker, status, briefly)
        return [first_entrants_rates(job_progress.tally) for job_progress in tracker.progress]


def _measured(games: int) -> int:
    return min(max(games, _MIN_MEASURED), _MAX_MEASURED)


EXPERIMENT = TrainExperiment
