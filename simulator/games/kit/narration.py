"""The states and events of a game in one file, in a player's words."""

from collections.abc import Iterable
from typing import Any

from simulator.games.kit.events import EventKind, Handling
from simulator.games.kit.moves import Move
from simulator.inputs.text import counted
from simulator.kernel.bits import has, lowest
from simulator.kernel.match import NOBODY, Event

_MOST_NAMED = 20  # of the cards that one event names
# For each kind of event about cards: its sentence with a seat, and without one.
_SENTENCES: dict[int, tuple[str, str]] = {
    EventKind.DEALT: ("start{s} with {cards} in {source}", "{source} starts with {cards}"),
    EventKind.MOVED: ("move{s} {cards} from {source} to {target}", "{cards} {are} moved from {source} to {target}"),
    EventKind.REVEALED: ("reveal{s} {cards} in {source}", "{cards} {are} revealed in {source}"),
    EventKind.SHUFFLED: ("shuffle{s} {source}", "{source} is shuffled"),
}


def words_of(name: str) -> str:
    """Return the name of a zone or a counter as words."""
    return name.replace("_", " ")


def names_of(cards: Any) -> list[str]:
    """Return the names of a zone's cards: in a pile from the bottom up, and otherwise by suit."""
    return [str(card) for card in _in_order(cards)]


def _in_order(cards: Any) -> Iterable[Move]:
    return cards if cards._is_pile else sorted(cards, key=lambda card: (card.suit % 5, card.code))


def cards_in(table: Any, place: int) -> Any:
    """Return the cards of a place, as a table or a view shows them."""
    name, _, owner = table._state.layout.places[place]
    return getattr(table, name) if owner is None else getattr(table, name)[owner]


def cards_of(table: Any, event: Event) -> list[str]:
    """Return the names of the cards that an event shows. It must be told from the table of that moment."""
    handled = Handling(event.amount)
    if event.kind == EventKind.CHOSE or not event.what:
        return []
    if handled.count == 1:
        return [str(Move(lowest(event.what)))]
    return [str(card) for card in _in_order(cards_in(table, handled.source)) if has(event.what, card.code)]


def sentence(table: Any, event: Event, you: int | None = None) -> str:
    """Return what happens. The event's seat, if it has one, is the subject, and is left out. `you` is addressed.

    Seats count from 1 in it.
    """
    ending = "" if event.seat == you else "s"
    if event.kind == EventKind.CHOSE:
        return f"choose{ending} {Move(event.what)}"
    handled, names = Handling(event.amount), cards_of(table, event)

    def place(number: int) -> str:
        name, _, owner = table._state.layout.places[number]
        whose = {event.seat: "their", you: "your", None: "the"}.get(owner) or f"seat {owner + 1}'s"
        return f"{whose} {words_of(name)}"

    return _SENTENCES[event.kind][event.seat == NOBODY].format(
        s=ending,
        cards=" ".join(names) if 0 < len(names) <= _MOST_NAMED else counted(handled.count, "card"),
        are="is" if handled.count == 1 else "are",
        source=place(handled.source),
        target=place(handled.target),
    )


def narrate(table: Any, event: Event) -> dict[str, Any]:
    """Return an event as one of a replay's moves."""
    return {
        "event": EventKind(event.kind).name.lower(),
        "when": f"turn {table.turn}" if table.turn else "deal",
        "text": sentence(table, event),
        "cards": cards_of(table, event),
    }


def shared(table: Any) -> dict[str, str]:
    """Return a text for each zone and counter that the seats share, as a table or a view shows it."""
    layout, texts = table._state.layout, {}
    for name, zone in layout.zones:
        if not zone.per_seat:
            texts[words_of(name)] = _summary(names_of(getattr(table, name)))
    return texts | {words_of(name): str(getattr(table, name)) for name, each in layout.counters if not each.per_seat}


def of_seat(table: Any, seat: int) -> dict[str, list[str]]:
    """Return the cards of each zone that a seat has, and the value of each of its counters."""
    layout = table._state.layout
    zones = {words_of(name): names_of(getattr(table, name)[seat]) for name, zone in layout.zones if zone.per_seat}
    return zones | {
        words_of(name): [str(getattr(table, name)[seat])] for name, each in layout.counters if each.per_seat
    }


def _summary(names: list[str]) -> str:
    known = [name for name in names if name != "?"]
    if len(known) == len(names) or (known and len(names) <= _MOST_NAMED):
        return " ".join(names) or "-"
    return counted(len(names), "card") + (f", among them {' '.join(known)}" if known else "")


def describe(table: Any) -> list[str]:
    """Return all that a table or a view shows: a line for what the seats share, and one for each seat, from 0."""
    lines = ["; ".join(f"{name}: {text}" for name, text in shared(table).items())]
    for seat in range(table.players):
        if parts := [f"{name} {_summary(cards)}" for name, cards in of_seat(table, seat).items() if cards]:
            lines.append(f"seat {seat}: {'; '.join(parts)}")
    return lines
