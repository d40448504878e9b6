"""What the page of a game shows and says. Its script only draws this, so that all wording is here."""

from collections.abc import Sequence
from typing import Any

from msgspec import to_builtins

from simulator.inputs.text import counted
from simulator.reporting.timelines import Chance, Choice, Rollouts, Step, Timeline

_LEAST_LUCK = 0.1  # that is worth a sentence
_MOST_LUCK_MARKED = 5


def page_data(timelines: Sequence[Timeline]) -> list[dict[str, Any]]:
    """Return the data of each game for the page's script."""
    return [_Words(timeline).game() for timeline in timelines]


class _Words:
    """The words of one timeline."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._who = "You" if timeline.is_person else timeline.names[timeline.seat]
        self._whose = "Your" if timeline.is_person else f"{self._who}'s"
        swings = sorted(filter(_has_swing, timeline.steps), key=lambda step: -abs(step.luck.value if step.luck else 0))
        self._marked = {id(step) for step in swings[:_MOST_LUCK_MARKED]}

    def game(self) -> dict[str, Any]:
        timeline, rollouts, steps, since = self._timeline, self._timeline.rollouts, [], ""
        for step in timeline.steps:
            steps.append(self._step(step, since))
            since = step.when if step.choice else since
        return {
            "number": timeline.number,
            "names": timeline.names,
            "seat": timeline.seat,
            "isPerson": timeline.is_person,
            "special": timeline.special,
            "zones": to_builtins(timeline.zones),
            "steps": steps,
            "hiddenFrom": "you" if timeline.is_person else self._who,
            "graph": rollouts
            and f"{self._whose} chance of {'losing' if rollouts.by == 'loss' else 'losing (not winning)'}",
            "notes": [*timeline.notes, *self._totals(rollouts), *self._method(rollouts)]
            if rollouts
            else timeline.notes,
        }

    def _step(self, step: Step, since: str) -> dict[str, Any]:
        shown: dict[str, Any] = {"when": step.when, "seat": step.seat, "lines": step.lines, "zones": step.zones}
        remarks = [_luck(step, step.luck, since, id(step) in self._marked)] if step.luck and _has_swing(step) else []
        if choice := step.choice:
            remarks.append(self._mistake(choice, choice.cost) if choice.cost else self._move(choice))
            shown["chances"] = to_builtins([choice.before, choice.after])
            shown["made"], shown["better"] = choice.made, choice.other if choice.cost else ""
            change = f" → {_percent(choice.after.value)}" if choice.other != choice.made else ""
            shown["reading"] = _percent(choice.before.value) + change
        elif step.result is not None:
            shown["chances"] = to_builtins([Chance(step.result, step.result, step.result)])
            shown["reading"] = f"{step.result:.0%}"
        return shown | {"remarks": remarks}

    def _mistake(self, choice: Choice, cost: Chance) -> dict[str, str]:
        return {
            "kind": "mistake",
            "label": "Mistake",
            "text": f"{self._who} chose {choice.made}. Better was {choice.other}, by {_points(cost)}: "
            f"{self._who if not self._timeline.is_person else 'you'} {choice.kind}.",
            "mark": f"{choice.made} in place of {choice.other}, +{100 * cost.value:.1f} points",
        }

    def _move(self, choice: Choice) -> dict[str, str]:
        assert self._timeline.rollouts
        policy, chance = self._timeline.rollouts.afterwards, _estimate(choice.after)
        if choice.other == choice.made:
            text = f"{self._who} chose {choice.made}, as {policy} would. The chance of losing was {chance}."
        else:
            text = (
                f"{self._who} chose {choice.made}, for a chance of losing of {chance}. "
                f"With {policy}'s move, {choice.other}, it is {_estimate(choice.before)}."
            )
        return {"kind": "move", "label": "To move", "text": text}

    def _totals(self, rollouts: Rollouts) -> list[str]:
        choices = [step.choice for step in self._timeline.steps if step.choice]
        if not (rollouts.choices and rollouts.luck):
            return []
        return [
            f"{self._whose} chance of losing began at {_estimate(choices[0].before)}. From there to the result, "
            f"{counted(len(choices), 'choice')} changed it by {_points(rollouts.choices, '+')}, "
            f"and luck by {_points(rollouts.luck, '+')}. Luck is all else: the cards that turned up, "
            f"and the others' moves. A choice is measured against {rollouts.afterwards}'s move, or a mistake against "
            "the better one."
        ]

    def _method(self, rollouts: Rollouts) -> list[str]:
        skipped = sum(step.unmeasured for step in self._timeline.steps)
        sentences = [
            f"Each chance is from {rollouts.samples:,} imagined games, with the cards that were hidden from "
            f"{'you' if self._timeline.is_person else self._who} dealt afresh.",
            f"In them, {rollouts.afterwards} played on in that seat, against {rollouts.against}.",
            "Intervals are at 95%. The mistakes marked are the costliest that were confirmed, and there may be others.",
        ]
        return [
            " ".join(
                sentences + [f"To save time, {skipped:,} of the choices have no chance of their own."] * bool(skipped)
            )
        ]


def _has_swing(step: Step) -> bool:
    """Return whether the step's luck is both large and beyond the error of the rollouts."""
    return step.luck is not None and abs(step.luck.value) >= _LEAST_LUCK and step.luck.low * step.luck.high > 0


def _luck(step: Step, luck: Chance, since: str, is_marked: bool) -> dict[str, str]:
    is_good, causes = luck.value < 0, "the cards and the others' moves"
    label = "Good luck" if is_good else "Bad luck"
    if step.unmeasured:  # part of it may be skill
        label = "Better" if is_good else "Worse"
        causes = f"the cards, the others' moves and {counted(step.unmeasured, 'unmeasured choice')}"
    return {
        "kind": "good" if is_good else "bad",
        "label": label,
        "text": f"Since {since}, {causes} changed the chance of losing by {_points(luck, '+', 0)}.",
        "mark": f"{100 * luck.value:+.0f} points" if is_marked else "",
    }


def _percent(rate: float) -> str:
    """Return a measured chance, which is never rounded to a certainty."""
    return {"0%": "under 1%", "100%": "over 99%"}.get(text := f"{rate:.0%}", text)


def _estimate(chance: Chance) -> str:
    return f"{_percent(chance.value)} ({100 * chance.low:.0f} to {100 * chance.high:.0f})"


def _points(change: Chance, sign: str = "", digits: int = 1) -> str:
    value, low, high = (f"{100 * each:{sign}z.{digits}f}" for each in (change.value, change.low, change.high))
    return f"{value} points ({low} to {high})"
