"""What the page of a game shows and says. Its script only draws this, so that all that is said of figures is here."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import to_builtins

from simulator.inputs.text import counted
from simulator.reporting.timelines import Chance, Choice, Rollouts, Step, Timeline

Remark = dict[str, str]  # its kind, label and text, and as `mark` its entry in the list of marks, if it has one

_LEAST_LUCK = 0.1  # that is worth a sentence
_MOST_LUCK_MARKED = 5
_SHORT = {"under 1%": "<1%", "over 99%": ">99%"}  # two readings must fit on a line of a phone
_PROVED_LOSS = Chance(1.0, 1.0, 1.0)
_GRAPHS = {"loss": "chance of losing", "win": "chance of losing (not winning)"}


def page_data(timelines: Sequence[Timeline]) -> list[dict[str, Any]]:
    """Return the data of each game for the page's script."""
    return [_game(timeline) for timeline in timelines]


def _game(timeline: Timeline) -> dict[str, Any]:
    rollouts, player = timeline.rollouts, "you" if timeline.is_person else timeline.names[timeline.seat]
    whose = "Your" if timeline.is_person else f"{player}'s"
    swings = {place: luck for place, step in enumerate(timeline.steps) if (luck := _swing(step))}
    marked = sorted(swings, key=lambda place: -abs(swings[place].value))[:_MOST_LUCK_MARKED]
    steps, since = [], ""
    for place, step in enumerate(timeline.steps):
        remarks = [_move(step.choice, timeline, player, rollouts)] if step.choice and rollouts else []
        remarks += [_luck(swings[place], step.unmeasured, since, place in marked)] if place in swings else []
        steps.append(_step(step) | {"remarks": remarks})
        since = step.when if step.choice else since
    notes = [_sums(timeline, rollouts, whose), _method(timeline, rollouts, player)] if rollouts else []
    return {
        "number": timeline.number,
        "names": timeline.names,
        "seat": timeline.seat,
        "player": player,
        "special": timeline.special,
        "zones": to_builtins(timeline.zones),
        "steps": steps,
        "graph": f"{whose} {_GRAPHS[rollouts.by]}" if rollouts else None,
        "notes": [*timeline.notes, *filter(None, notes)],
    }


def _step(step: Step) -> dict[str, Any]:
    shown: dict[str, Any] = {"when": step.when, "seat": step.seat, "lines": step.lines, "zones": step.zones}
    if choice := step.choice:
        chances = [choice.after] if choice.usual == choice.made else [choice.before, choice.after]
        shown |= {
            "chances": to_builtins(chances),
            "reading": [_SHORT.get(text, text) for text in map(_percent, chances)],
        }
        shown["made"] = choice.made
        shown |= {"better": choice.mistake.better, "cost": choice.mistake.cost.value} if choice.mistake else {}
    elif (result := step.result) is not None:
        shown |= {"chances": to_builtins([Chance(result, result, result)]), "reading": [f"{result:.0%}"]}
    return shown


def _move(choice: Choice, timeline: Timeline, player: str, rollouts: Rollouts) -> Remark:
    made = _named(choice.made)
    chose, policy = f"{timeline.names[timeline.seat]} chose {made}", rollouts.afterwards
    if mistake := choice.mistake:
        better, cost = _named(mistake.better), mistake.cost
        text = f"{chose}. Better was {better}, by {_points(cost, 1)}: {player} {mistake.kind}."
        return {
            "kind": "mistake",
            "label": "Mistake",
            "text": " ".join([text, *_on_mistake(choice, mistake.better, policy)]),
            "mark": f"{made} in place of {better}, +{100 * cost.value:.1f} points",
        }
    if choice.usual == choice.made:
        agreed = "" if choice.is_corrected else f", as {policy} would"
        text = f"{chose}{agreed}. Chance of losing: {_estimate(choice.after)}."
    else:
        other = _named(choice.usual) if choice.is_corrected else f"{policy}'s move, {_named(choice.usual)}"
        text = f"{chose}. Chance of losing: {_estimate(choice.after)}, and with {other}, {_estimate(choice.before)}."
    return {"kind": "move", "label": "Move", "text": text}


def _on_mistake(choice: Choice, better: str, policy: str) -> Iterator[str]:
    """Yield what else is to be said of a mistake: that it loses by force, and why the graph may show another cost."""
    if choice.after == _PROVED_LOSS:
        yield f"Against the best play, {_named(choice.made)} loses by force."
    if choice.usual not in (choice.made, better):
        yield f"The graph compares it with {_named(choice.usual)}."
    elif choice.usual == choice.made and not choice.is_corrected:
        yield f"The graph has no step here, since {policy} would have done the same."


def _named(move: str) -> str:
    """Return a move for use in a sentence: cards as they are, and words in quotes."""
    return move if move == move.upper() else f'"{move}"'


def _swing(step: Step) -> Chance | None:
    """Return the step's luck if it is both large and beyond the error of the rollouts."""
    luck = step.luck
    return luck if luck and abs(luck.value) >= _LEAST_LUCK and luck.low * luck.high > 0 else None


def _luck(luck: Chance, unmeasured: int, since: str, is_marked: bool) -> Remark:
    is_good = luck.value < 0
    label, causes = "Good luck" if is_good else "Bad luck", "the cards and the others' moves"
    if unmeasured:  # part of it may be skill
        label = "Better" if is_good else "Worse"
        causes = f"the cards, the others' moves and {counted(unmeasured, 'unmeasured choice')}"
    return {
        "kind": "good" if is_good else "bad",
        "label": label,
        "text": f"Since {since}, {causes} {_moved(luck, 'the chance of losing')}.",
        "mark": f"{100 * luck.value:+.0f} points" if is_marked else "",
    }


def _sums(timeline: Timeline, rollouts: Rollouts, whose: str) -> str:
    choices = [step.choice for step in timeline.steps if step.choice]
    if not (rollouts.choices and rollouts.luck):
        return ""
    unless = ", unless a proof shows a better one" if any(each.is_corrected for each in choices) else ""
    return (
        f"{whose} chance of losing began at {_estimate(choices[0].before)}. On the way to the result, "
        f"{counted(len(choices), 'choice')} {_moved(rollouts.choices, 'it')}, and luck {_moved(rollouts.luck, 'it')}. "
        f"A choice is measured against {rollouts.afterwards}'s move{unless}. "
        "Luck is all else: the cards that turned up, and the others' moves."
    )


def _method(timeline: Timeline, rollouts: Rollouts, player: str) -> str:
    skipped = sum(step.unmeasured for step in timeline.steps)
    has_proof = any(
        step.choice.before.is_proved or step.choice.after.is_proved for step in timeline.steps if step.choice
    )
    return (
        f"Each chance is from {rollouts.samples:,} imagined games, with the cards that were hidden from {player} dealt "
        f"afresh. In them, {rollouts.afterwards} played on in that seat, against {rollouts.against}. "
        "Brackets hold 95% intervals. Only the costliest mistakes that were confirmed are marked."
        + (" A square is a result by force, which an exact search proved against the best play." if has_proof else "")
        + (f" To save time, {counted(skipped, 'choice')} went unmeasured." if skipped else "")
    )


def _percent(chance: Chance) -> str:
    """Return a chance, which only a proof may put at 0% or 100%."""
    text = f"{chance.value:.0%}"
    return text if chance.is_proved else {"0%": "under 1%", "100%": "over 99%"}.get(text, text)


def _estimate(chance: Chance) -> str:
    if chance.is_proved:
        return f"{_percent(chance)} (proved{', against the best play' if chance.value else ''})"
    return f"{_percent(chance)} ({math.floor(100 * chance.low)} to {math.ceil(100 * chance.high)})"


def _moved(change: Chance, what: str) -> str:
    """Return a change as "raised it by 5 points (3 to 7)", and say no more than its interval does."""
    if change.low <= 0 <= change.high:
        return f"did not clearly change {what} ({100 * change.low:+z.0f} to {100 * change.high:+z.0f} points)"
    if change.value < 0:
        return f"lowered {what} by {_points(Chance(-change.value, -change.high, -change.low), 0)}"
    return f"raised {what} by {_points(change, 0)}"


def _points(change: Chance, digits: int) -> str:
    value, low, high = (f"{100 * each:z.{digits}f}" for each in (change.value, change.low, change.high))
    return f"{value} {'point' if value == '1' else 'points'} ({low} to {high})"
