"""The page that `replay --html` writes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from simulator.commands.advise.evaluator_setup import evaluator_for, threads_of
from simulator.commands.common.setup import Setup, default_by
from simulator.commands.play.experiment import PlayExperiment
from simulator.commands.replay.document import Replay
from simulator.commands.review.chances import affordable_rollouts, with_chances, without_bare_positions
from simulator.commands.review.costs import find_costs, review_fields
from simulator.commands.review.recorder import Recording, record_strategies
from simulator.commands.review.reviewer import MOST_CHOICES
from simulator.errors import StrategyFailed
from simulator.execution.checking.fallback import lineup_to_watch
from simulator.execution.executors import Executor
from simulator.execution.jobs import Lineup
from simulator.execution.threads import interruptibly
from simulator.reporting.timelines import Timeline, read_timelines
from simulator.storage.folder import RunFolder

_MOST_MISTAKES = 3
_ROLLOUTS_PER_CHOICE = 30  # about the fewest that a review plays
_FEWEST_REVIEWED = 40  # choices


def write_page(path: Path, document: Replay, timeline: Timeline) -> None:
    """Write the page of a replay, and note it in the document."""
    from simulator.reporting.pages import write_game_page  # it imports matplotlib

    if rules := document.rule_words():
        timeline.notes.append(f"These rules differ from the defaults: {', '.join(rules)}.")
    write_game_page(path, document.heading(), document.version, [timeline])
    document.html = str(path)


def timeline_of_strategies(
    setup: Setup, lineup: Lineup, order: Sequence[int], number: int, deal: int, executor: Executor
) -> Timeline:
    """Return the timeline of a deal for the first of its entrants. `order` gives the entrant in each seat."""
    seated, seat, players = lineup.seated(order), order.index(min(order)), len(order)
    from_seat = [(seat + step) % players for step in range(players)]
    rotated = interruptibly(lambda: lineup_to_watch(seated, deal)).seated(from_seat)
    seating = [from_seat.index(each) for each in range(players)]
    recording = interruptibly(lambda: record_strategies(rotated, number, deal, seating))
    return _reviewed(recording, setup, rotated, default_by(setup.game, lineup.config), executor)


def timeline_of_person(played: PlayExperiment, folder: RunFolder, executor: Executor) -> Timeline:
    """Return the timeline that a person's folder keeps. A game that has none is reviewed as far as it came."""
    if stored := read_timelines(folder.path):
        return stored[0]
    return _reviewed(interruptibly(played.recording), played.setup, played.lineup, played.by, executor)


def _reviewed(recording: Recording, setup: Setup, lineup: Lineup, by: str, executor: Executor) -> Timeline:
    """Return the timeline of a recording, with the chances and mistakes of the line-up's first entrant."""
    timeline, choices = recording.timeline, [choice for choice, _ in recording.choices]
    if not choices:
        return without_bare_positions(timeline)
    coach = setup.game.coach()
    (expert,) = setup.sources.entrants(setup.game, coach.expert)
    try:
        evaluator = evaluator_for(coach, setup, lineup, expert, by)
        affordable = affordable_rollouts(evaluator, choices, setup.seed) / _ROLLOUTS_PER_CHOICE
        reviewed = choices[:: math.ceil(len(choices) / max(_FEWEST_REVIEWED, min(affordable, MOST_CHOICES)))]
        if len(reviewed) < len(choices):
            timeline.notes.append(f"Only {len(reviewed)} of the {len(choices):,} choices were searched for mistakes.")
        summary = find_costs(evaluator, lambda _: reviewed, executor, seed=setup.seed, games=1, most=_MOST_MISTAKES)
        worst = review_fields(summary, evaluator, setup, "")["worst"]
        return with_chances(recording, evaluator, worst, setup.seed, threads_of(executor))
    except StrategyFailed as failure:  # the game itself was played, so its cards can still be shown
        return replace(without_bare_positions(timeline), notes=[*timeline.notes, f"No chances are shown. {failure}"])
