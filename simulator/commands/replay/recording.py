"""Playing one game with a listener that records every event."""

import time
from dataclasses import replace
from typing import Any

from simulator.commands.common.setup import table_fields
from simulator.commands.play.experiment import PlayExperiment, outcome_fields
from simulator.commands.replay.document import Replay
from simulator.errors import GameBrokenOff
from simulator.execution.checking.fallback import lineup_to_watch
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Fault, Simulation, seating_of
from simulator.execution.threads import interruptibly
from simulator.games.game import Game
from simulator.kernel.bits import each
from simulator.kernel.match import NOBODY, Event
from simulator.reporting.documents import SeatFields, Timing, Units, common_fields
from simulator.statistics.tally import LENGTH, LOSERS, WINNERS

MAX_MOVES = 200_000


def narrated(game: Game, state: Any, event: Event) -> dict[str, Any]:
    """Return an event as one of a replay's `moves`, in which seats count from 1."""
    return {"seat": None if event.seat == NOBODY else event.seat + 1, **game.narrate(state, event)}


def replay_game(lineup: Lineup, number: int) -> Replay:
    """Return the replay of game `number` of a job with this line-up."""
    deal, rotation = divmod(number - 1, lineup.games_per_deal)
    return replay_seated(lineup.seated(seating_of(lineup, deal + 1, rotation)), number, deal + 1)


def replay_seated(seated: Lineup, number: int, deal: int) -> Replay:
    """Return the replay of one deal, with the line-up's entrants seated in their order."""
    game = seated.game
    moves: list[dict[str, Any]] = []

    def note(state: Any, event: Event) -> None:
        if len(moves) < MAX_MOVES:
            moves.append(narrated(game, state, event))
        else:
            state.match.watcher = 0

    document = Replay(
        **common_fields("replay", game.name, game.engine, seated.seed),
        **table_fields(game, seated.config),
        units=Units(length=game.length_unit, score=game.score_unit),
        number=number,
        deal=deal,
        seats=[SeatFields(seat=seat, strategy=who.label, spec=who.spec) for seat, who in enumerate(seated.entrants, 1)],
        moves=moves,
        highlights=list(game.highlights),
    )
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
    game, events = played.setup.game, list[dict[str, Any]]()
    session = played.play_again(lambda state, event: events.append(narrated(game, state, event)))
    return Replay(
        **common_fields("replay", game.name, game.engine, played.setup.seed),
        **table_fields(game, played.lineup.config),
        units=Units(length=game.length_unit, score=game.score_unit),
        number=1,
        deal=1,
        seats=played.seats,
        moves=events,
        moves_complete=True,
        highlights=list(game.highlights),
        **outcome_fields(session) if session.is_over else {},
    )
