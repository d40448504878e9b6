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
from simulator.commands.train.trainer import FINE_TUNING_RATE, Trainer, training_table
from simulator.errors import BadInput, located, quoted
from simulator.execution.driver import ROTATING
from simulator.execution.executors import Executor
from simulator.execution.faults import naming_a_replay
from simulator.execution.jobs import Job, JobTracker, Lineup
from simulator.execution.runner import CHECKPOINT_SECONDS
from simulator.execution.status import StatusDisplay
from simulator.games.bundled import bundled_model, bundled_players, selecting_player
from simulator.games.game import TableConfig
from simulator.games.specs import Entrant, read_spec
from simulator.games.table_config import PLAYERS
from simulator.inputs.files import path_of
from simulator.inputs.text import normalised
from simulator.jit.shared_data import aligned_copy
from simulator.kernel.match import MAX_ENTRANTS
from simulator.learning.features import Features, features_of_model
from simulator.learning.model_files import Model
from simulator.learning.players import GOAL_BY
from simulator.learning.schedule import Schedule, with_rates_scaled
from simulator.learning.self_play import self_play_routine
from simulator.learning.weights import clip_weights, dequantise, initial_weights, pack, quantise
from simulator.reporting.cells import By
from simulator.reporting.documents import Json, Timing
from simulator.storage.disk import FileInUse, damaged, writing
from simulator.storage.folder import CHECKPOINT, RunFolder

MIN_GAMES = 100

_CURVE_STEPS = 10
_CURVE_SHARE, _RESULT_SHARE = 200, 25  # each evaluation plays the budget divided by this, on top of it
_MIN_MEASURED, _MAX_MEASURED = 200, 200_000


class TrainExperiment(GameExperiment):
    """A training run. Its curve is measured on deals that it does not train on, and its results on still others."""

    command = "train"
    options: TrainOptions
    why_no_replay = f"holds a training, which keeps no games. Replay its model: cardsim replay GAME -s {MODEL_FILE}"

    def __init__(self, options: TrainOptions, sources: Sources) -> None:
        super().__init__(options, sources)
        self.setup = setup = Setup.read(options.game, None, options, sources, lambda game: [], PLAYERS.default)
        game, self.config = setup.game, setup.config()
        if game.features is None:
            raise BadInput(f"{game.name} cannot be learnt: it has no features for a network.")
        self.by: By = options.by or default_by(game, self.config)
        self.against = sources.entrants(game, options.against)
        if len(self.against) > (limit := MAX_ENTRANTS - 1 - options.league):
            raise BadInput(f"--against is given {len(self.against)} times, and the limit is {limit}.")
        with located("--start"):
            self.features, self.initial, self._start_weights = self._read_start(options.start)
        if options.time_cost and self.features.points_unit:
            raise BadInput(f"--time-cost has no effect: {game.name} is learnt by its points, and not by who wins.")
        usual = setup.default_games(self.features.default_games(self.config), self.config, self.against)
        self.budget = options.games or max(usual, MIN_GAMES)
        if self.budget < MIN_GAMES:
            raise BadInput(f"--games {self.budget} is too small a budget to train with. Give at least {MIN_GAMES}.")
        self.rivals = self.against or sources.entrants(game, self.features.measured_against)
        self.others = [*self.rivals, *self.initial]
        self.plan()

    def plan(self) -> None:
        setup, game, self.weights = self.setup, self.setup.game, aligned_copy(self._start_weights)
        self.config = setup.check.config(self.config)
        own = [each for each in self.rivals if not each.is_built_in]
        self._plain = [own[place] for place in setup.check.places(self.config, own)]
        has_league, time_cost = self.options.league, self.options.time_cost
        self.table = training_table(
            game, self.config, self.by, setup.seed, self.against, self._plain, None, self.features, has_league
        )
        settings = with_rates_scaled(self.features.hyperparameters, FINE_TUNING_RATE if self.initial else 1.0)
        self.schedule = Schedule(self.budget, settings if time_cost is None else replace(settings, time_cost=time_cost))
        self.trainer = Trainer([self.table], self.schedule, league=[pack(quantise(self.weights))] if has_league else [])
        self.rounds, self.seconds = 0, 0.0
        self.curve: list[Point] = []

    def _read_start(self, given: object) -> tuple[Features[TableConfig], list[Entrant], np.ndarray]:
        """Return the network's features, the strategy that it starts from if there is one, and its first weights."""
        game, sources = self.setup.game, self.setup.sources
        if given is None:
            return game.features, [], initial_weights(game.features.rows, self.setup.seed)
        if features := bundled_players(game).get(normalised(given)):
            path = bundled_model(game, self.config, GOAL_BY[self.by], features)
        elif isinstance(given, str | Path) and normalised(given).endswith(".npz"):
            path = sources.folder / path_of(given)
            features = features_of_model(path, game.all_features)
        else:
            or_bundled = "".join(f", or {name}" for name in bundled_players(game))
            raise BadInput(f"{quoted(given)} is not a model. Give a FILE.npz from `cardsim train`{or_bundled}.")
        return features, sources.entrants(game, [given]), dequantise(features.read(path).weights)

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
                if league := self.trainer.league:
                    networks = np.frombuffer(base64.b64decode(progress["league"]), np.uint8)
                    self.trainer = replace(self.trainer, league=list(networks.reshape(-1, len(league[0]))))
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
            expert=selecting_player(self.setup.game),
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
        schedule, pool = self.schedule, executor.prepare([Job(self.table.lineup, 1)])
        stops = sorted({schedule.rounds * step // _CURVE_STEPS for step in range(_CURVE_STEPS + 1)})
        saved = time.perf_counter()
        for stop in stops[len(self.curve) :]:
            while self.rounds < stop:
                started = time.perf_counter()
                weights = self.trainer.train_round(self.rounds, self.weights, pool)
                self.weights, self.rounds = weights, self.rounds + 1  # together, whenever Ctrl-C comes
                self.seconds += time.perf_counter() - started
                played = schedule.games_after(self.rounds)
                executor.status.show(played, self.budget, played / self.seconds, False)
                if started - saved > CHECKPOINT_SECONDS:
                    self._try_to_save(folder, executor.status)
                    saved = time.perf_counter()
            games = _measured(self.budget // _CURVE_SHARE)
            (rates,) = self._measure(executor, self.rivals[:1], games, self.budget, StatusDisplay(quiet=True))
            trainer, point = self.trainer, Point.of(schedule.games_after(stop), rates)
            if trainer.league and 0 < stop < schedule.rounds:
                trainer = trainer.with_league_grown(self.weights, pool)
            self.trainer, self.curve = trainer, [*self.curve, point]  # together, as above

    def _try_to_save(self, folder: RunFolder | None, status: StatusDisplay) -> None:
        try:
            self._save(folder)
        except FileInUse as error:
            status.notify(f"{error} Training goes on, and it will be tried again.")

    def _save(self, folder: RunFolder | None) -> None:
        if folder:
            matrix = base64.b64encode(self.weights.astype("<f4").tobytes()).decode()
            state = {"rounds": self.rounds, "seconds": self.seconds, "curve": to_builtins(self.curve), "matrix": matrix}
            if self.trainer.league:
                state["league"] = base64.b64encode(np.concatenate(self.trainer.league).tobytes()).decode()
            self.save_progress(folder, state)

    def _model(self) -> Model:
        games = self.schedule.games_after(self.rounds)
        return self.features.model(self.config, self.by, games, quantise(self.weights))

    def _jobs(self, rivals: Sequence[Entrant], games: int, skip: int) -> list[Job]:
        game, model = self.setup.game, self._model()
        # With the weights in its digest, the differential check samples the rivals against each network anew.
        player = replace(read_spec(game, self.features.strategy(model, "model"), Path()), source_digest=model.digest)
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
