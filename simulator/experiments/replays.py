"""Playing one game with a listener, who notes every event."""

import time
from dataclasses import replace
from typing import Any

from simulator.errors import BadInput, GameBrokenOff
from simulator.execution.driver import AS_GIVEN
from simulator.execution.fallback import lineup_to_watch
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.pools import interruptibly
from simulator.execution.worker import Fault, Worker, seating_of
from simulator.experiments.trial import table_of
from simulator.games.game import Game
from simulator.inputs.options import Whole
from simulator.inputs.text import MAX_GAMES
from simulator.kernel.bits import each
from simulator.kernel.match import NOBODY, Event
from simulator.reporting.documents import Timing, Units, opening
from simulator.reporting.kinds.replay import Replay, Seated
from simulator.statistics.rows import LENGTH, LOSERS, WINNERS

MAX_MOVES = 200_000


def read_number(name: str, given: object, most: int = 2 * MAX_GAMES) -> int:
    return 1 if given is None else Whole(low=1, high=most, default=1).read(name, given)


def narrated(game: Game, state: Any, event: Event) -> dict[str, Any]:
    """An event as one of a replay's `moves`, in which seats count from 1."""
    return {"seat": None if event.seat == NOBODY else event.seat + 1, **game.narrate(state, event)}


def replay_game(lineup: Lineup, number: int) -> Replay:
    """Game `number` of a job with this line-up."""
    deal, rotation = divmod(number - 1, lineup.games_per_deal)
    return replay_seated(lineup.seated(seating_of(lineup, deal + 1, rotation)), number, deal + 1)


def replay_unplayed(lineup: Lineup, number: object, deal: object) -> Replay:
    """Game `number` as it would be played, or a deal with the entrants seated in the order given."""
    if deal is None:
        return replay_game(lineup, read_number("game", number))
    if number is not None:
        raise BadInput("--game and --deal each choose the game. Give only one of them.")
    deal_number = read_number("deal", deal)
    return replay_seated(replace(lineup, seating=AS_GIVEN), deal_number, deal_number)


def replay_seated(seated: Lineup, number: int, deal: int) -> Replay:
    game = seated.game
    moves: list[dict[str, Any]] = []

    def note(state: Any, event: Event) -> None:
        if len(moves) < MAX_MOVES:
            moves.append(narrated(game, state, event))
        else:
            state.match.watcher = 0

    document = Replay(
        **opening("replay", game.name, game.engine, seated.seed),
        **table_of(game, seated.conditions),
        units=Units(length=game.length_unit, score=game.score_unit),
        number=number,
        deal=deal,
        seats=[Seated(seat=seat, strategy=who.label, spec=who.spec) for seat, who in enumerate(seated.entrants, 1)],
        moves=moves,
        highlights=list(game.highlights),
    )
    worker = interruptibly(lambda: Worker(lineup_to_watch(seated, deal)))
    worker.watch(note)
    started = time.perf_counter()
    try:
        rows = interruptibly(lambda: worker.play(deal, 1))
    except Fault as fault:
        raise GameBrokenOff(str(explain_fault(seated, fault)), document.as_json()) from None
    seconds, outcome = time.perf_counter() - started, rows.outcomes[0].tolist()
    return replace(
        document,
        moves_complete=bool(worker.state.match.watcher),
        scores=rows.scores[0].tolist() if outcome[LENGTH] else None,
        winners=[seat + 1 for seat in each(outcome[WINNERS])],
        losers=[seat + 1 for seat in each(outcome[LOSERS])],
        length=outcome[LENGTH] or None,
        timing=Timing.of(1, seconds, (seated.entrants[seat].label for seat in sorted(worker.lineup.in_python))),
    )
