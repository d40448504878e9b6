"""Recording one game as a timeline: its events in words, and the cards after each step."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simulator.commands.advise.session import Session
from simulator.commands.review.regret import RecordedChoice
from simulator.commands.review.reviewer import record_choices
from simulator.execution.jobs import Lineup
from simulator.execution.simulation import Simulation
from simulator.games.coaching import Move, TableCoach
from simulator.games.game import Game
from simulator.kernel.bits import each
from simulator.kernel.match import NOBODY, UNSEEN, Event, share_of, winners_and_losers
from simulator.kernel.shown_zones import ShownZone
from simulator.kernel.states import snapshot
from simulator.reporting.cells import By
from simulator.reporting.timelines import Step, Timeline
from simulator.reporting.words import joined

MOST_STEPS = 5_000  # of one game
_THE_END = "the end"


@dataclass(frozen=True)
class Recording:
    """A game's timeline, before any chance is measured.

    Attributes:
        choices: The player's real choices, each with the step that shows its position.
        settling_step: The step after which the player's result stands, or None if the game is not shown that far.
        results: The player's share of the loss, by each rate.
    """

    timeline: Timeline
    choices: Sequence[tuple[RecordedChoice, Step]] = ()
    settling_step: Step | None = None
    results: dict[By, float] | None = None


class Recorder:
    """A listener that adds steps to a timeline. Events of one turn, or of one time, make one step."""

    def __init__(self, game: Game, timeline: Timeline) -> None:
        self.timeline, self._game = timeline, game
        coach = game.coach() if game.steps else None
        self._coach = coach if isinstance(coach, TableCoach) else None
        self._indexes: dict[ShownZone, int] = {}
        self._arrivals: dict[tuple[int | None, str], list[str]] = {}
        self._open: Step | None = None  # the step to which events are still added
        self._going_out: Step | None = None
        self._numbers = itertools.count(1)  # for a game whose events do not say when they happen

    @property
    def is_full(self) -> bool:
        """Whether the timeline takes no more steps."""
        return len(self.timeline.steps) >= MOST_STEPS

    def on_event(self, state: Any, event: Event) -> None:
        """Add an event, given the state at its moment."""
        if self.is_full:
            return
        narrated, zones = self._game.narrate(state, event), self._zones(state)
        when = str(narrated.get("when") or f"event {next(self._numbers)}")
        if self._open and self._game.tells_before_moving and zones != self._open.zones:
            self._open.zones, self._open = zones, None
        if not (self._open and self._open.when == when):
            self._date_positions(when)
            self._open = self._add(when, None if event.seat == NOBODY else event.seat, [], zones)
        self._open.zones = zones
        self._open.lines += filter(None, [self._sentence(state, event, narrated["text"])])
        if self._coach:
            self._going_out = None if self._coach.is_in(state, self.timeline.seat) else self._going_out or self._open

    def show_position(self, state: Any) -> Step:
        """Add a step without events, in which the player is to move, and return it."""
        when = ""
        if self._coach:
            scene = self._coach.scene(state, self.timeline.seat)
            when, self.timeline.special = scene.title.lower(), dict(scene.special)
        return self._add_pause(state, when, self.timeline.seat, [])

    def _date_positions(self, when: str) -> None:
        """Give the latest positions that have no time yet that of the event which follows them."""
        for step in itertools.takewhile(lambda step: not step.when, reversed(self.timeline.steps)):
            step.when = when

    def finish(self, state: Any, is_over: bool, choices: Sequence[tuple[RecordedChoice, Step]] = ()) -> Recording:
        """Add the last step, and return the recording."""
        timeline, match = self.timeline, state.match
        self._date_positions(_THE_END)
        if self.is_full:
            timeline.notes.append(f"Only the start of this game is shown: a page has {MOST_STEPS:,} steps at most.")
            return Recording(timeline, choices)
        if not is_over:
            self._add_pause(state, _THE_END, None, ["The game was left here."])
            return Recording(timeline, choices)
        winners, losers = winners_and_losers(match, match.length)
        won, lost = (joined([self._name(seat) for seat in each(seats)]) or "nobody" for seats in (winners, losers))
        ending = "The win goes" if match.length else "The game reaches the limit on length. The win goes"
        last = self._add_pause(state, _THE_END, None, [f"{ending} to {won}, and the loss to {lost}."])
        results: dict[By, float] = {
            "win": 1 - share_of(winners, timeline.seat),
            "loss": share_of(losers, timeline.seat),
        }
        return Recording(timeline, choices, self._going_out or last, results)

    def _name(self, seat: int) -> str:
        return "you" if self.timeline.is_person and seat == self.timeline.seat else self.timeline.names[seat]

    def _add(self, when: str, seat: int | None, lines: list[str], zones: list[int]) -> Step:
        step = Step(when=when, seat=seat, lines=lines, zones=zones)
        if not self.is_full:
            self.timeline.steps.append(step)
        return step

    def _add_pause(self, state: Any, when: str, seat: int | None, lines: list[str]) -> Step:
        """Add a step for a moment between two moves."""
        zones = self._zones(state)
        if self._open and self._game.tells_before_moving:
            self._open.zones = zones
        self._open = None
        return self._add(when, seat, lines, zones)

    def _sentence(self, state: Any, event: Event, text: str) -> str | None:
        """Return an event as a person was told it, or for a strategy as a replay tells it."""
        timeline = self.timeline
        if timeline.is_person and self._coach:
            seen = self._coach.steps.conceal(state, timeline.seat, event)
            who = None if seen.seat in (timeline.seat, NOBODY) else timeline.names[seen.seat]
            return None if seen.kind == UNSEEN else self._coach.tell(state, seen, who)
        return f"{text[:1].upper()}{text[1:]}." if event.seat == NOBODY else f"{timeline.names[event.seat]} {text}."

    def _zones(self, state: Any) -> list[int]:
        """Return the index of each zone that the state shows. Most are those of the step before."""
        zones = self._game.shown_zones(state, self.timeline.seat)
        ordered = (self._by_arrival(zone) if zone.by_arrival else zone for zone in zones)
        return [self._index_of(zone) for zone in ordered]

    def _index_of(self, zone: ShownZone) -> int:
        if zone not in self._indexes:
            self._indexes[zone] = len(self.timeline.zones)
            self.timeline.zones.append(zone)
        return self._indexes[zone]

    def _by_arrival(self, zone: ShownZone) -> ShownZone:
        left, stayed = Counter(zone.cards), []
        for card in self._arrivals.get((zone.seat, zone.name), []):
            if left[card]:
                left[card] -= 1
                stayed.append(card)
        cards = self._arrivals[zone.seat, zone.name] = [*stayed, *left.elements()]
        return replace(zone, cards=tuple(cards))


def record_session(
    session: Session, deal: int, order: Sequence[int], timeline: Timeline, move: Callable[[], Move | None]
) -> Recording:
    """Play a deal in a new session, and record it in an empty timeline. The rest is as in `record_choices`."""
    recorder, positions = Recorder(session.simulation.lineup.game, timeline), list[Step]()

    def shown_move() -> Move | None:
        positions.append(recorder.show_position(session.state))
        return None if recorder.is_full else move()

    session.simulation.watch(recorder.on_event)
    session.deal(deal, order)
    choices = [(choice, positions[-1]) for choice in record_choices(session, timeline.number, order, shown_move)]
    return recorder.finish(session.state, session.is_over, choices)


def record_strategies(lineup: Lineup, number: int, deal: int, order: Sequence[int]) -> Recording:
    """Return the recording of a deal, for the line-up's first entrant. `order` gives the entrant in each seat."""
    game, names = lineup.game, [lineup.entrants[entrant].label for entrant in order]
    timeline = Timeline(number=number, names=names, seat=order.index(0), is_person=False)
    if game.steps is None:
        recorder, simulation = Recorder(game, timeline), Simulation(lineup.seated(order))
        simulation.watch(recorder.on_event)
        simulation.play(deal, 1)
        return recorder.finish(simulation.state, is_over=True)
    session = Session(coach := game.coach(), lineup)
    return record_session(
        session, deal, order, timeline, lambda: coach.move_of(snapshot(session.state), session.let_play())
    )
