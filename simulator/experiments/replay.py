"""One game, move by move."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from simulator.documents import Document
from simulator.errors import BadInput, GameBrokenOff
from simulator.execution.driver import AS_GIVEN
from simulator.execution.faults import explain_fault
from simulator.execution.jobs import Lineup
from simulator.execution.pools import interruptibly
from simulator.execution.worker import Fault, Worker, seating_of
from simulator.experiments.plan import Plan
from simulator.experiments.stored import stored_plan
from simulator.games.conditions import table_fields
from simulator.inputs.options import Whole
from simulator.inputs.text import MAX_GAMES
from simulator.kernel.bits import each
from simulator.kernel.match import NOBODY, Event
from simulator.reporting.result import Result
from simulator.reporting.words import trials_of
from simulator.statistics.rows import LENGTH, LOSERS, WINNERS
from simulator.storage.folder import RunFolder
from simulator.usercode.strategy import Strategy

MAX_MOVES = 200_000


def replay_setup(plan: Plan, number: object, deal: object) -> Document:
    """Game `number` as `run` plays it, or a deal with the entrants seated in the order given."""
    lineup = plan.cells[0].trial.jobs[0].lineup
    if deal is None:
        return _replay_game(plan, lineup, _read_number("game", number))
    if number is not None:
        raise BadInput("--game and --deal each choose the game. Give only one of them.")
    deal_number = _read_number("deal", deal)
    return _replay(plan, replace(lineup, seating=AS_GIVEN), deal_number, deal_number)


def replay_stored(
    folder: RunFolder, objects: Sequence[Strategy], number: object, cell: object, no_jit: bool
) -> Document:
    """Game `number` of a stored run. Of an unfinished run, any game that it may yet play can be shown."""
    stored = Result.of_folder(folder).document if folder.is_finished else folder.checkpoint()
    if stored["command"] == "batch":
        raise BadInput(f"{folder.path} holds a batch. Give the subfolder of one of its experiments.")
    if stored["command"] == "tune":
        raise BadInput(
            f"{folder.path} holds a tuning, which keeps no games. Replay its SPEC: cardsim replay GAME -s SPEC"
        )
    plan = stored_plan(stored, folder, objects, no_jit)
    if cell is not None and not plan.axes:
        raise BadInput(f"--cell has no effect here: this is a {plan.command}, not a sweep.")
    place = _read_number("cell", cell, len(plan.cells)) - 1
    job = plan.cells[place].trial.jobs[0]
    games = trials_of(stored)[place]["games"] if folder.is_finished else job.deals * job.lineup.games_per_deal
    document = _replay_game(plan, job.lineup, _read_number("game", number, games))
    return document | ({"cell": place + 1, "at": plan.cells[place].at} if plan.axes else {})


def _read_number(name: str, given: object, most: int = 2 * MAX_GAMES) -> int:
    return 1 if given is None else Whole(low=1, high=most, default=1).read(name, given)


def _replay_game(plan: Plan, lineup: Lineup, number: int) -> Document:
    deal, rotation = divmod(number - 1, lineup.games_per_deal)
    order = seating_of(lineup, deal + 1, rotation)
    return _replay(plan, lineup.seated(order), number, deal + 1)


def _replay(plan: Plan, seated: Lineup, number: int, deal: int) -> Document:
    game, conditions = plan.game, seated.conditions
    moves: list[dict[str, Any]] = []

    def note(table: Any, event: Event) -> None:
        if len(moves) < MAX_MOVES:
            moves.append({"seat": None if event.seat == NOBODY else event.seat + 1, **game.narrate(table, event)})
        else:
            table.match.listener = 0

    header = {key: value for key, value in plan.header.items() if key not in ("setup", "sources")}
    document = header | {
        "command": "replay",
        "number": number,
        "deal": deal,
        **table_fields(game, conditions),
        "seats": [
            {"seat": seat, "strategy": who.label, "spec": who.spec} for seat, who in enumerate(seated.entrants, 1)
        ],
        "moves": moves,
    }
    worker = interruptibly(lambda: Worker(seated))
    worker.watch(note)
    started = time.perf_counter()
    try:
        rows = interruptibly(lambda: worker.play(deal, 1))
    except Fault as fault:
        raise GameBrokenOff(str(explain_fault(seated, fault)), document) from None
    seconds, outcome = time.perf_counter() - started, rows.outcomes[0].tolist()
    return document | {
        "moves_complete": bool(worker.state.match.listener),
        "scores": rows.scores[0].tolist() if outcome[LENGTH] else None,
        "winners": [seat + 1 for seat in each(outcome[WINNERS])],
        "losers": [seat + 1 for seat in each(outcome[LOSERS])],
        "length": outcome[LENGTH] or None,
        "timing": {"seconds": seconds, "games_per_second": 1 / max(seconds, 1e-9)},
        "saved": None,
    }
