"""Shiesta's cards as people type them, and its events and positions in a player's words."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from simulator.errors import BadInput, quoted
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.ranks import NAMES, NO_RANK, RANKS, find_rank, names_of
from simulator.games.shiesta.state import CLOCKWISE, MAX_CARDS, Player, State
from simulator.inputs.text import counted
from simulator.kernel.bags import Bag, copies, size_of
from simulator.kernel.bits import has
from simulator.kernel.match import OVER, Event

UNKNOWN = NO_RANK

_SUITS = re.compile(r"[♠♣♥♦♤♧♡♢\ufe0e\ufe0f]|\bof\s+(spade|club|heart|diamond)s?\b")
_UNKNOWNS = re.compile(r"\?(?P<count>[0-9]{1,6})|\?+")
_RANK = re.compile("10|[2-9tjqka]")
_RUN_TOGETHER = re.compile(f"(?:{_RANK.pattern})+")  # as in 99, 1010 or 4jk


def read_cards(text: object, may_be_counted: bool = False) -> list[int]:
    """Return the ranks in a text such as "4, 10h jack QQ ?2", with UNKNOWN for each card that is not known.

    Where cards `may_be_counted`, a number such as 23 is refused, since it could mean two cards or twenty-three.
    """
    written = " ".join(map(str, text)) if isinstance(text, list | tuple) else str(text)
    words = _SUITS.sub(" ", written.lower()).replace(",", " ").split()
    cards: list[int] = []
    for word in [] if words in (["-"], ["empty"], ["none"], ["0"]) else words:
        if unknowns := _UNKNOWNS.fullmatch(word):
            cards += [UNKNOWN] * int(unknowns["count"] or len(word))
        elif rank := find_rank(word) or (word[-1] in "schd" and find_rank(word[:-1])):
            cards.append(rank)
        elif count := re.fullmatch(r"([1-9][0-9]*)\??" if may_be_counted else r"([1-9][0-9]*)\?", word):
            raise BadInput(
                f"{quoted(word)} is not a card. For that many unknown cards, write ?{count[1]}. "
                "Between ranks, put spaces."
            )
        elif _RUN_TOGETHER.fullmatch(word):
            cards += filter(None, map(find_rank, _RANK.findall(word)))
        else:
            raise BadInput(f"{quoted(word)} is not a card. Write ranks with spaces between them, as in '4 4 10 K'.")
        if len(cards) > MAX_CARDS:
            raise BadInput(f"{quoted(written)} is more cards than any table has.")
    return cards


def write_cards(cards: Iterable[int]) -> str:
    """Return the text that `read_cards` reads as these cards, in this order."""
    words: list[str] = []
    for rank, run in groupby(cards):
        count = len(list(run))
        words += [NAMES[rank]] * count if rank != UNKNOWN else [f"?{count}" if count > 1 else "?"]
    return " ".join(words)


def ranks_of(bag: Bag) -> list[int]:
    """Return the rank of each card in a bag, from the lowest."""
    return [rank for rank in RANKS for _ in range(copies(bag, rank))]


_MOVES_THE_PILE = (
    EventKind.PICKED_UP,
    EventKind.CHOSE_TO_PICK_UP,
    EventKind.MADE_TO_PICK_UP,
    EventKind.ATTACKED,
    EventKind.BURNED,
)
_FAILS = (EventKind.FAILED_BLIND, EventKind.FAILED_FROM_STOCK)


def cards_in(bag: Bag) -> list[str]:
    """Return the names of a bag's cards, in rising order."""
    return names_of(ranks_of(bag))


def narrate(state: State, event: Event) -> dict[str, Any]:
    """Return an event's text, with the cards that it moved and the seat's cards at that moment."""
    kind, player, centre = EventKind(event.kind), state.players[event.seat], state.centre
    hand, face_up = cards_in(player.hand), cards_in(player.face_up if centre.turn else player.row)
    face_down = _face_down(player)
    rank, pile = NAMES[event.what], counted(size_of(centre.pile), "card")
    cards = cards_in(centre.pile) if kind in _MOVES_THE_PILE else [rank] * (1 if kind in _FAILS else event.amount)
    cards = hand if kind == EventKind.SWAPPED_HANDS else cards
    is_four = event.what != NO_RANK and not has(state.rules.burn_ranks, event.what)
    top = f"on {NAMES[centre.top]}" if centre.top else "with nothing to beat"
    holding = f"hand {_spelt(hand)}, face up {_spelt(face_up)}"
    left = f"hand {_spelt(hand)}" if hand or not face_up else f"face up {_spelt(face_up)}"
    text = {
        EventKind.DEALT: f"is dealt {holding}, face down {_spelt(face_down)}",
        EventKind.SWAPPED: f"ends the swap with {holding}",
        EventKind.LAID: f"lays {_spelt(cards)} {top}; {left}",
        EventKind.LAID_BLIND: f"turns {rank} blind {top}, and it stands",
        EventKind.FAILED_BLIND: f"turns {rank} blind {top}, and takes it with the pile: {pile}",
        EventKind.LAID_FROM_STOCK: f"turns {rank} from the stock {top}, and it stands",
        EventKind.FAILED_FROM_STOCK: f"turns {rank} from the stock {top}, and takes it with the pile: {pile}",
        EventKind.PICKED_UP: f"has nothing to lay {top}, and takes the pile: {pile}",
        EventKind.CHOSE_TO_PICK_UP: f"chooses to take the pile: {pile}",
        EventKind.TOOK_FACE_UP: f"also takes {rank} from the face-up row",
        EventKind.DREW: f"draws {rank}",
        EventKind.ATTACKED: f"is attacked, and takes the pile: {pile}",
        EventKind.BURNED: f"burns {pile}" + (" with four of a kind" if is_four else ""),
        EventKind.REVERSED: "reverses the direction of play",
        EventKind.SKIPPED: "is skipped",
        EventKind.GOES_AGAIN: "goes again",
        EventKind.MADE_TO_PICK_UP: f"takes the pile by a custom rule: {pile}",
        EventKind.GAVE: f"gives away {_spelt(cards)} by a custom rule; {left}",
        EventKind.RECEIVED: f"is given {_spelt(cards)}; {left}",
        EventKind.SWAPPED_HANDS: f"swaps hands by a custom rule; hand {_spelt(hand)}",
        EventKind.DISCARDED: f"discards {_spelt(cards)} by a custom rule; {left}",
        EventKind.PLAYS_NEXT: "plays next by a custom rule",
        EventKind.WENT_OUT: "is out" + (" first" if centre.still_in == state.match.players - 1 else ""),
    }[kind]
    return {
        "when": f"turn {centre.turn}" if centre.turn else "deal",
        "turn": centre.turn,
        "event": kind.name.lower(),
        "cards": cards,
        **({"taken": cards_in(centre.pile)} if kind in _FAILS else {}),
        "hand": hand,
        "face_up": face_up,
        "face_down": face_down,
        "pile_size": size_of(centre.pile),
        "text": text,
    }


def describe(state: State, viewer: int | None = None) -> str:
    """Return the state in words, as `viewer` knows it, or with every card showing if that is None."""
    centre, match = state.centre, state.match
    direction = "clockwise" if centre.direction == CLOCKWISE else "anticlockwise"
    when = "The game is over" if match.decision == OVER else f"Turn {centre.turn}, {direction}"
    top = f", top {NAMES[centre.top]}" if centre.top else ""
    lines = [
        f"{when if centre.turn else 'The swap'}. Pile: {_spelt(cards_in(centre.pile))}{top}. "
        f"Stock: {counted(centre.stock_size, 'card')}."
    ]
    for seat, player in enumerate(state.players[: match.players]):
        is_known = viewer in (None, seat)
        hand, row = player.hand, player.face_up if centre.turn else player.row
        if not is_known and seat == match.seat and state.swap.places_left:  # a half-made swap does not show
            hand, row = state.swap.dealt_hand, state.swap.dealt_row
        zones = (
            _with_unknown(cards_in(hand if is_known else player.seen), size_of(hand)),
            _with_unknown(cards_in(row if is_known else player.face_up), size_of(row)),
            _with_unknown(_face_down(player) if viewer is None else [], player.face_down_size),
        )
        who = " (you)" if seat == viewer else " (to decide)" if seat == match.seat and match.decision != OVER else ""
        lines.append("Seat {}{}: hand {}, face up {}, face down {}".format(seat, who, *zones))
    return "\n".join(lines)


def _face_down(player: Player) -> list[str]:
    return names_of(reversed(player.face_down[: player.face_down_size]))


def _with_unknown(known: list[str], size: int) -> str:
    unknown = size - len(known)
    return _spelt([*known, *([f"?{unknown}" if unknown > 1 else "?"] if unknown > 0 else [])])


def _spelt(cards: list[str]) -> str:
    return " ".join(cards) or "empty"
