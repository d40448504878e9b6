"""Finding the game that `replay` asks for: in a stored run, or in a set-up that has not been played."""

from dataclasses import replace
from typing import Any

from simulator.commands.common.declaring import Scope
from simulator.commands.common.experiment import experiment_class
from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.options import read_number
from simulator.commands.common.setup import Setup, Sources, fill_seats
from simulator.commands.common.stored import StoredRun, names_a_game, split_strategies
from simulator.commands.play.experiment import PlayExperiment
from simulator.commands.replay.document import Replay
from simulator.commands.replay.options import ReplayOptions
from simulator.commands.replay.recording import replay_game, replay_person, replay_seated
from simulator.errors import BadInput
from simulator.execution.driver import AS_GIVEN, ROTATING
from simulator.execution.executors import Executor
from simulator.inputs.text import as_list

_FOR_A_STORED_RUN = {"source", "strategies", "game", "cell", "round", "no_jit", "quiet"}


def replay_source(options: ReplayOptions) -> Replay:
    """Return the replay that the options ask for."""
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        document = _unplayed(options, executor) if names_a_game(options.source) else _stored(options)
    if options.round is not None:
        if not document.rounds():
            raise BadInput(f"--round has no effect here: {document.game} is not played in rounds.")
        document.round = read_number("round", options.round, max(document.rounds()))
    return document


def _unplayed(options: ReplayOptions, executor: Executor) -> Replay:
    """Return a game as `run` would play it, or a deal with the entrants seated in the order given."""
    if options.cell is not None:
        raise BadInput("--cell is for the folder of a sweep. Leave it out, or give that folder.")
    if options.game is not None and options.deal is not None:
        raise BadInput("--game and --deal each choose the game. Give only one of them.")
    setup = Setup.read(options.source, options.strategies, options, Sources())
    config = setup.config()
    lineup = setup.check.checked(setup.lineup(config, fill_seats(setup.entrants, config.players), ROTATING))
    setup.check.announce(executor.status.notify)
    for note in config.rule_notes:
        executor.status.notify(note)
    if options.deal is None:
        return replay_game(lineup, read_number("game", options.game))
    deal = read_number("deal", options.deal)
    return replay_seated(replace(lineup, seating=AS_GIVEN), deal, deal)


def _stored(options: ReplayOptions) -> Replay:
    objects, specs = split_strategies(as_list(options.strategies))
    for name in [name for name in options.values() if name not in _FOR_A_STORED_RUN] + (
        ["strategies"] if specs else []
    ):
        raise BadInput(f"{options.flag(name)} has no effect on a stored run, whose set-up is fixed. Leave it out.")
    stored = StoredRun.open(options.source, objects, options.no_jit)
    stored_class = experiment_class(stored.command)
    if issubclass(stored_class, GridExperiment):
        return _of_grid(stored_class.restore(stored), stored, options)
    if stored_class is not PlayExperiment:
        raise BadInput(f"{stored.folder.path} {stored_class.why_no_replay}")
    if options.cell is not None:
        raise BadInput("--cell has no effect here: this is one game, not a sweep.")
    read_number("game", options.game, 1)
    return replay_person(PlayExperiment.restore(stored))


def _of_grid(experiment: GridExperiment[Any], stored: StoredRun, options: ReplayOptions) -> Replay:
    if options.cell is not None and not experiment.axes:
        raise BadInput(f"--cell has no effect here: this is a {stored.command}, not a sweep.")
    place = read_number("cell", options.cell, len(experiment.cells)) - 1
    cell, games = experiment.cells[place], experiment.games_in(place, stored.fields)
    document = replay_game(cell.jobs[0].lineup, read_number("game", options.game, games))
    return replace(document, cell=place + 1, at=cell.at) if experiment.axes else document
