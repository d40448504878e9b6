"""From a player's choices to the fields of a review."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from simulator.commands.advise.evaluator import Evaluator
from simulator.commands.advise.evaluator_setup import threads_of, who_plays
from simulator.commands.common.setup import Setup
from simulator.commands.review.document import CostlyDecision, Mistake
from simulator.commands.review.regret import ConfirmedMistake, RecordedChoice, RegretSummary
from simulator.commands.review.reviewer import Reviewer
from simulator.execution.executors import Executor
from simulator.games.coaching import TableCoach
from simulator.games.specs import Entrant, file_of
from simulator.inputs.text import format_value, shell_line
from simulator.kernel.chance import key_of
from simulator.learning.players import BundledStrategy


def find_costs(
    evaluator: Evaluator,
    choices_of: Callable[[int], Iterable[RecordedChoice]],
    executor: Executor,
    *,
    seed: int,
    games: int,
    most: int,
    samples: int | None = None,
    has_real_opponents: bool = False,
) -> RegretSummary:
    """Run a `Reviewer` on the executor's threads, showing its progress, and return what it found."""
    reviewer = Reviewer(evaluator, key_of(seed), games, samples, threads_of(executor))
    summary = reviewer.review(
        choices_of, most, lambda done: executor.status.show_steps(done, games, "games"), has_real_opponents
    )
    executor.status.hide()
    return summary


def review_fields(summary: RegretSummary, evaluator: Evaluator, setup: Setup, player: str) -> dict[str, Any]:
    """Return the fields that the documents of `review` and `play` share. `player` names who was reviewed."""
    mistakes = [
        Mistake(kind=kind, times=sum(each.choices for each in games), **_cost_fields(summary.cost_of(kind)))
        for kind, games in sorted(summary.kinds.items(), key=lambda item: -sum(each.cost for each in item[1]))
    ]
    return {
        **who_plays(evaluator),
        "player": player,
        "decisions": summary.decisions,
        "baseline": _in_words(evaluator.lineup.entrants[0]) if summary.is_against_policy else None,
        **summary.cost_per_game.fields("cost_per_game"),
        **summary.mean_cost.fields("mean_cost"),
        "mistakes": mistakes,
        "worst": [_costly_decision(each, evaluator, setup) for each in summary.worst],
    }


def _in_words(policy: Entrant) -> str:
    """Return the name of a rollout policy, which may differ from the strategy of that name."""
    left_out = policy.strategy.rollout_defaults.keys() if isinstance(policy.strategy, BundledStrategy) else set()
    return (
        f"{policy.as_typed} without its search" if left_out and not left_out & policy.given.keys() else policy.as_typed
    )


def _cost_fields(cost: Iterable[float | None]) -> dict[str, Any]:
    return dict(zip(("cost", "low", "high"), cost, strict=True))


def _costly_decision(mistake: ConfirmedMistake, evaluator: Evaluator, setup: Setup) -> CostlyDecision:
    """Return a mistake as the document lists it, with the `advise` command for its position if the game has one."""
    coach, point = evaluator.coach, mistake.choice.point
    state, seat, made, advise = point.state, point.state.match.seat, point.moves[0], None
    position = coach.position(state)
    if isinstance(coach, TableCoach) and coach.reads_positions:
        position = f"{position} {shell_line(_table_words(setup))}".strip()
        me, *others = (evaluator.lineup.entrants[point.order[each]] for each in (seat, *coach.following(state)))
        specs = [_spec_from_here(each, setup.sources.folder) for each in others]
        words = [word for spec in specs[: 1 if len(set(specs)) == 1 else None] for word in ("--against", spec)]
        words += ["--afterwards", me.as_typed]
        advise = f"cardsim advise {setup.game.as_typed} {position} {shell_line([*words, '--by', evaluator.by])}"
    return CostlyDecision(
        game=mistake.choice.game,
        turn=coach.turn(state),
        seat=seat + 1,
        position=position,
        made=made.text,
        best=mistake.better.text,
        **_cost_fields(mistake.cost),
        kind=coach.kind_of_mistake(state, made, mistake.better),
        advise=advise,
    )


def _spec_from_here(entrant: Entrant, folder: Path) -> str:
    """Return the entrant's SPEC so that it names the same file from the current folder as it does from `folder`."""
    spec = entrant.as_typed
    file = file_of(spec)
    return str(folder / file) + spec.removeprefix(file) if file and folder != Path.cwd() else spec


def _table_words(setup: Setup) -> list[str]:
    """Return the options for the table. A preset file is spelled out, since it may have moved or changed."""
    is_named = setup.preset in setup.game.presets
    words = ["--preset", str(setup.preset)] if is_named else []
    rules = ({} if is_named else setup.sources.preset(setup.game, setup.preset)) | setup.rules
    rules.pop("players", None)
    decks = rules.pop("decks", None)
    words += [word for name, value in rules.items() for word in ("--rule", f"{name}={format_value(value)}")]
    return words + (["--decks", str(setup.decks or decks)] if setup.decks or decks else [])
