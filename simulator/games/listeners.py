"""A game's event listener, which passes each event on to its counters, its seats' observers and a watcher."""

from collections.abc import Callable
from typing import Any

from simulator.games.steps import Steps
from simulator.jit.calls import Callback, attempt, call
from simulator.jit.compiling import Routine, compiled
from simulator.jit.records import fixed
from simulator.kernel.bits import index, rarely
from simulator.kernel.match import NOBODY, UNSEEN, Event


@compiled
def count_nothing(state: Any, event: Event) -> None:
    """Ignore an event. This is the `count` of a game without counters."""
    return


def listener_for(count: Callable[[Any, Event], None], steps: Steps | None) -> Callable[[Any, Event], int]:
    """Return the listener of a game with this counting function and state machine."""
    notify_observers = _make_notifier(steps) if steps else count_nothing

    def listen(state: Any, event: Event) -> int:
        if fixed(state).match.is_counted:
            count(state, event)
        if rarely(fixed(state).match.is_observed) and event.kind >= 0:
            notify_observers(state, event)
        if rarely(fixed(state).match.watcher) and event.kind >= 0:
            call(state.match.watcher, event, 0)
        return 0

    return listen


def _make_notifier(steps: Steps) -> Callable[[Any, Event], None]:
    onlook, conceal = steps.onlook, steps.conceal

    def notify_observers(state: Any, event: Event) -> None:
        """Call each seat's observer. After one raises, none is called, and the game ends with that seat's fault."""
        match = state.match
        for seat in range(fixed(match).players):
            observer = match.seats[index(seat)].agent.observer
            if observer and match.at_fault == NOBODY:
                seen = conceal(state, index(seat), event)
                if seen.kind != UNSEEN and not attempt(observer, (onlook(state, index(seat)), seen), 0)[0]:
                    match.at_fault = seat

    return steps.compiled(notify_observers)


def watch(state: Any, listener: Routine, on_event: Callable[[Any, Event], None]) -> Callback:
    """Call `on_event` with the state and each event. The caller must keep the result alive while the game is played."""

    def pass_on(event: Event) -> int:
        on_event(state, event)
        return 0

    watcher = Callback(pass_on, Event)
    state.match.listener, state.match.watcher = listener.address, watcher.address
    return watcher
