"""Shiesta's events in a player's words."""

from typing import Any

from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.ranks import NAMES, RANKS, names_of
from simulator.games.shiesta.state import State
from simulator.inputs.text import counted
from simulator.kernel.bags import Bag, copies, size_of
from simulator.kernel.match import Event


def cards_in(bag: Bag) -> list[str]:
    return names_of(rank for rank in RANKS for _ in range(copies(bag, rank)))


def narrate(table: State, event: Event) -> dict[str, Any]:
    """The event's text, with the cards that it moved and the seat's cards at that moment."""
    kind, player = EventKind(event.kind), table.players[event.seat]
    hand, face_up = cards_in(player.hand), cards_in(player.face_up)
    face_down = names_of(reversed(player.face_down[: player.face_down_size]))
    rank, pile = NAMES[event.what], counted(size_of(table.centre.pile), "card")
    cards = [rank] * event.amount
    top = f"on {NAMES[table.centre.top]}" if table.centre.top else "with nothing to beat"
    holding = f"hand {_row(hand)}, face up {_row(face_up)}"
    left = f"hand {_row(hand)}" if hand or not face_up else f"face up {_row(face_up)}"
    text = {
        EventKind.DEALT: f"is dealt {holding}, face down {_row(face_down)}",
        EventKind.SWAPPED: f"ends the swap with {holding}",
        EventKind.LAID: f"lays {_row(cards)} {top}; {left}",
        EventKind.LAID_BLIND: f"turns {rank} blind {top}, and it stands",
        EventKind.FAILED_BLIND: f"turns {rank} blind {top}, and takes it with the pile: {pile}",
        EventKind.PICKED_UP: f"has nothing to lay {top}, and takes the pile: {pile}",
        EventKind.CHOSE_TO_PICK_UP: f"chooses to take the pile: {pile}",
        EventKind.DREW: f"draws {rank}",
        EventKind.ATTACKED: f"is attacked, and takes the pile: {pile}",
        EventKind.BURNED: f"burns {pile}" + (" with four of a kind" if event.what != table.rules.burn else ""),
        EventKind.REVERSED: "reverses the direction of play",
        EventKind.SKIPPED: "is skipped",
        EventKind.WENT_OUT: "is out" + (" first" if table.centre.still_in == table.match.players - 1 else ""),
    }[kind]
    return {
        "when": f"turn {table.centre.turn}" if table.centre.turn else "deal",
        "turn": table.centre.turn,
        "event": kind.name.lower(),
        "cards": cards,
        "hand": hand,
        "face_up": face_up,
        "face_down": face_down,
        "pile_size": size_of(table.centre.pile),
        "text": text,
    }


def _row(cards: list[str]) -> str:
    return " ".join(cards) or "empty"
