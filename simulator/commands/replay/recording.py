"""Finding the game that `replay` asks for, and playing it with a listener that records every event."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from simulator.commands.common.command import Scope
from simulator.commands.common.experiment import experiment_class
from simulator.commands.common.grid import GridExperiment
from simulator.commands.common.options import read_number
from simulator.commands.common.setup import Setup, Sources, fill_seats, table_fields
from simulator.commands.common.stored import StoredRun, names_a_game, split_strategies
from simulator.commands.play.experiment import PlayExperiment, outcome_fields
from simulator.commands.replay.document import Move, Replay
from simulator.commands.replay.options import ReplayOptions
from simulator.commands.replay.page import timeline_of_person, timeline_of_strategies, write_page
from simulator.errors import BadInput, GameBrokenOff, StrategyFailed
from simulator.execution.checking.fallback import lineup_to_watch
from simulator.execution.driver import AS_GIVEN, ROTATING
from simulator.execution.executors import Executor
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation, seating_of
from simulator.execution.threads import interruptibly
from simulator.games.game import Game
from simulator.inputs.text import as_list
from simulator.kernel.bits import each
from simulator.kernel.match import NOBODY, Event
from simulator.reporting.documents import SeatFields, Timing, Units, common_fields
from simulator.reporting.timelines import Timeline
from simulator.statistics.tally import LENGTH, LOSERS, WINNERS

MAX_MOVES = 200_000

_FOR_A_STORED_RUN = {"source", "strategies", "game", "cell", "round", "no_jit", "quiet", "html"}

Found = tuple[Replay, Callable[[], Timeline]]  # a game, and how to get what its page shows


def replay_source(options: ReplayOptions) -> Replay:
    """Return the replay that the options ask for."""
    with Executor(**options.values(Scope.EXECUTION)) as executor:
        document, timeline = (_unplayed if names_a_game(options.source) else _stored)(options, executor)
        if options.round is not None:
            if not document.rounds():
                raise BadInput(f"--round has no effect here: {document.game} is not played in rounds.")
            document.round = read_number("round", options.round, max(document.rounds()))
        if options.html:
            write_page(options.html, document, timeline())
    return document


def _unplayed(options: ReplayOptions, executor: Executor) -> Found:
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
        return _numbered(setup, lineup, read_number("game", options.game), executor)
    return _numbered(setup, replace(lineup, seating=AS_GIVEN), read_number("deal", options.deal), executor)


def _stored(options: ReplayOptions, executor: Executor) -> Found:
    objects, specs = split_strategies(as_list(options.strategies))
    fixed = next((name for name in options.values() if name not in _FOR_A_STORED_RUN), "strategies" if specs else None)
    if fixed:
        raise BadInput(f"{options.flag(fixed)} has no effect on a stored run, whose set-up is fixed. Leave it out.")
    stored = StoredRun.open(options.source, objects, options.no_jit)
    stored_class = experiment_class(stored.command)
    if issubclass(stored_class, GridExperiment):
        return _of_grid(stored_class.restore(stored), stored, options, executor)
    if stored_class is not PlayExperiment:
        raise BadInput(f"{stored.folder.path} {stored_class.why_no_replay}")
    if options.cell is not None:
        raise BadInput("--cell has no effect here: this is one game, not a sweep.")
    read_number("game", options.game, 1)
    played = PlayExperiment.restore(stored)
    return replay_person(played), partial(timeline_of_person, played, stored.folder, executor)


def _of_grid(experiment: GridExperiment[Any], stored: StoredRun, options: ReplayOptions, executor: Executor) -> Found:
    place = experiment.read_cell(options.cell)
    cell, games = experiment.cells[place], experiment.games_in(place, stored.fields)
    number = read_number("game", options.game, games)
    document, timeline = _numbered(experiment.setup, cell.jobs[0].lineup, number, executor)
    return replace(document, cell=place + 1, at=cell.at) if experiment.axes else document, timeline


def _numbered(setup: Setup, lineup: Lineup, number: int, executor: Executor) -> Found:
    """Return game `number` of a job with this line-up."""
    deal, rotation = divmod(number - 1, lineup.games_per_deal)
    order = seating_of(lineup, deal + 1, rotation)
    timeline = partial(timeline_of_strategies, setup, lineup, order, number, deal + 1, executor)
    return replay_seated(lineup.seated(order), number, deal + 1), timeline


def narrated(game: Game, state: Any, event: Event) -> Move:
    """Return an event as one of a replay's `moves`, in which seats count from 1."""
    return {"seat": None if event.seat == NOBODY else event.seat + 1, **game.narrate(state, event)}


def replay_seated(seated: Lineup, number: int, deal: int) -> Replay:
    """Return the replay of one deal, with the line-up's entrants seated in their order."""
    game = seated.game
    moves: list[Move] = []

    def note(state: Any, event: Event) -> None:
        if len(moves) < MAX_MOVES:
            moves.append(narrated(game, state, event))
        else:
            state.match.watcher = 0

    seats = [SeatFields(seat=seat, strategy=who.label, spec=who.spec) for seat, who in enumerate(seated.entrants, 1)]
    document = _without_outcome(seated, number, deal, seats, moves)
    simulation = interruptibly(lambda: Simulation(lineup_to_watch(seated, deal)))
    simulation.watch(note)
    started = time.perf_counter()
    try:
        rows = interruptibly(lambda: simulation.play(deal, 1))
    except Fault as fault:
        raise GameBrokenOff(str(explain_fault(seated, fault)), document.as_json()) from None
    seconds, outcome = time.perf_counter() - started, rows.outcomes[0].tolist()
    return replace(
        document,
        moves_complete=bool(simulation.state.match.watcher),
        scores=rows.scores[0].tolist() if outcome[LENGTH] else None,
        winners=[seat + 1 for seat in each(outcome[WINNERS])],
        losers=[seat + 1 for seat in each(outcome[LOSERS])],
        length=outcome[LENGTH] or None,
        timing=Timing.of(1, seconds, (seated.entrants[seat].label for seat in sorted(simulation.lineup.in_python))),
    )


def replay_person(played: PlayExperiment) -> Replay:
    """Return the game of a person. One that they left is shown as far as it came."""
    game, events = played.setup.game, list[Move]()
    document = _without_outcome(played.lineup, 1, 1, played.seats, events)
    try:
        session = played.play_again(lambda state, event: events.append(narrated(game, state, event)))
    except StrategyFailed as failure:
        raise GameBrokenOff(str(failure), document.as_json()) from None
    return replace(document, moves_complete=True, **outcome_fields(session) if session.is_over else {})


def _without_outcome(lineup: Lineup, number: int, deal: int, seats: list[SeatFields], moves: list[Move]) -> Replay:
    game = lineup.game
    return Replay(
        **common_fields("replay", game.name, game.engine, lineup.seed),
        **table_fields(game, lineup.config),
        units=Units(length=game.length_unit, score=game.score_unit),
        number=number,
        deal=deal,
        seats=seats,
        moves=moves,
        highlights=list(game.highlights),
    )
