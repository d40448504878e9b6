"""Abroasta's events in a player's words."""

from typing import Any

from simulator.games.abroasta.events import EventKind
from simulator.games.abroasta.ranks import ACE, FOUR, KING, MOVE_NAMES, OPEN, SUIT_LETTERS
from simulator.games.abroasta.state import CLUB_FOUR, FIRST_ACE, ROUND_SCORE, SLAP, Player, State, top_of
from simulator.inputs.text import counted
from simulator.kernel.hooks import has_hook
from simulator.kernel.match import NOBODY, OVER, Event

CARD_NAMES = (
    {FIRST_ACE + suit: f"A{letter}" for suit, letter in enumerate(SUIT_LETTERS)}
    | {rank: MOVE_NAMES[rank] for rank in range(ACE + 1, FOUR)}
    | {CLUB_FOUR: "4C"}
    | {rank: MOVE_NAMES[rank] for rank in range(FOUR, KING + 1)}
)


def cards_in(player: Player) -> list[str]:
    """Return the names of a hand's cards, with suits where they matter: AS, 4C."""
    counts = {card: player.count[card] for card in CARD_NAMES}
    counts[FOUR] -= counts[CLUB_FOUR]
    return [CARD_NAMES[card] for card, count in counts.items() for _ in range(count)]


def narrate(state: State, event: Event) -> dict[str, Any]:
    """Return an event's text, with the seat's hand at that moment."""
    kind = EventKind(event.kind)
    hand = [] if event.seat == NOBODY else cards_in(state.players[event.seat])
    phase = "slap" if kind >= EventKind.AIMED else "race"
    return {
        "when": f"round {state.centre.round}, {phase} {state.clock:.2f}s",
        "round": state.centre.round,
        "seconds": round(state.clock, 6),
        "event": kind.name.lower(),
        "cards": [CARD_NAMES[event.what]] if kind == EventKind.LAID else [],
        "hand": hand,
        "text": _text(state, event, hand),
    }


def _text(state: State, event: Event, hand: list[str]) -> str:
    def pile(number: int) -> str:
        return f"pile {number + 1} ({counted(state.centre.pile_size[number], 'card')})"

    match EventKind(event.kind):
        case EventKind.DEALT:
            return f"is dealt {' '.join(hand)}"
        case EventKind.REACHED if event.what == OPEN:
            return "reaches to open"
        case EventKind.REACHED:
            which = ("smallest", "largest")[event.amount]
            return f"reaches with {MOVE_NAMES[event.what]} for the {which} pile"
        case EventKind.WAITED:
            return "waits"
        case EventKind.WAS_FORCED:
            return "must move, since nobody is reaching"
        case EventKind.MISSED:
            return "misses: the place is taken" if event.what == OPEN else f"misses with {MOVE_NAMES[event.what]}"
        case EventKind.LAID:
            return f"lays {CARD_NAMES[event.what]} on {pile(event.amount)}; {len(hand)} left"
        case EventKind.FINISHED:
            return "has no cards left, and ends the race"
        case EventKind.BLOCKED:
            return "nobody can move: the race is blocked"
        case EventKind.AIMED:
            return f"aims at {pile(event.what)}"
        case EventKind.TOO_LATE:
            return f"is too late for pile {event.what + 1}"
        case EventKind.TOOK:
            return f"takes {pile(event.what)}"
        case EventKind.SCORED:
            penalty = f" and {event.amount} for the 4 of clubs" if event.amount else ""
            scored, by_hook = f"{event.what}{penalty}", state.by_hooks.points[event.seat]
            if has_hook(state, ROUND_SCORE) and by_hook != event.what + event.amount:
                scored = f"{by_hook} by a custom rule, in place of {scored}"
            return f"scores {scored}; total {state.match.seats[event.seat].score}"


def describe(state: State, viewer: int | None = None) -> str:
    """Return the state in words, as `viewer` knows it, or with every card showing if that is None."""
    centre, match = state.centre, state.match
    phase = "the game is over" if match.decision == OVER else "the slap" if match.decision == SLAP else "the race"
    piles = [f"{MOVE_NAMES[top_of(state, pile)]} on {centre.pile_size[pile] - 1}" for pile in range(centre.piles)]
    places = "".join(letter * free for letter, free in zip(SUIT_LETTERS, centre.free_places, strict=True))
    lines = [f"Round {centre.round}, {phase}. Piles: {', '.join(piles) or 'none'}. Free places: {places or 'none'}."]
    for seat, player in enumerate(state.players[: match.players]):
        hand = " ".join(cards_in(player)) or "empty" if viewer in (None, seat) else counted(player.size, "card")
        who = " (you)" if seat == viewer else " (to decide)" if seat == match.seat and match.decision != OVER else ""
        lines.append(f"Seat {seat}{who}: total {match.seats[seat].score}, hand {hand}")
    return "\n".join(lines)
