"""Shiesta's coach, for `advise`, `play` and `review`."""

from collections.abc import Mapping, Sequence
from typing import Any

from simulator.games.coaching import HIDDEN, Move, Scene, TableCoach, Turn, Words
from simulator.games.game import TableConfig, new_state
from simulator.games.shiesta import endgame, moves, position_text
from simulator.games.shiesta.cards import cards_held, is_out
from simulator.games.shiesta.engine import SWAP, look_at_turn
from simulator.games.shiesta.events import EventKind
from simulator.games.shiesta.narration import UNKNOWN, ranks_of, write_cards
from simulator.games.shiesta.ranks import NAMES, NO_RANK
from simulator.games.shiesta.rules import MARKS, ROLES
from simulator.games.shiesta.state import State
from simulator.games.shiesta.strategies.baselines import lay_cheapest
from simulator.inputs.text import counted
from simulator.kernel.bags import size_of
from simulator.kernel.bits import each, has
from simulator.kernel.match import Event

# For each event: the verb for "you", the verb for another player, and the rest of the sentence.
_EVENT_PHRASES = {
    EventKind.LAID: ("lay", "lays", "{cards}"),
    EventKind.LAID_BLIND: ("turn", "turns", "{rank} blind, and it stands"),
    EventKind.FAILED_BLIND: ("turn", "turns", "{rank} blind: no good, {pile} to pick up"),
    EventKind.LAID_FROM_STOCK: ("turn", "turns", "{rank} from the stock, and it stands"),
    EventKind.FAILED_FROM_STOCK: ("turn", "turns", "{rank} from the stock: no good, {pile} to pick up"),
    EventKind.PICKED_UP: ("have", "has", "no legal card: {pile} to pick up"),
    EventKind.CHOSE_TO_PICK_UP: ("choose", "chooses", "to pick up {pile}"),
    EventKind.TOOK_FACE_UP: ("also take", "also takes", "{rank} from the face-up row"),
    EventKind.DREW: ("draw", "draws", "{rank}"),
    EventKind.ATTACKED: ("are", "is", "attacked: {pile} to pick up"),
    EventKind.BURNED: ("burn", "burns", "{pile}"),
    EventKind.REVERSED: ("reverse", "reverses", "the direction of play"),
    EventKind.SKIPPED: ("are", "is", "skipped"),
    EventKind.GOES_AGAIN: ("go", "goes", "again"),
    EventKind.MADE_TO_PICK_UP: ("take", "takes", "the pile by a custom rule: {pile}"),
    EventKind.GAVE: ("give", "gives", "away {cards} by a custom rule"),
    EventKind.RECEIVED: ("are", "is", "given {cards}"),
    EventKind.SWAPPED_HANDS: ("swap", "swaps", "hands by a custom rule, for {pile}"),
    EventKind.DISCARDED: ("discard", "discards", "{cards} by a custom rule"),
    EventKind.PLAYS_NEXT: ("play", "plays", "next by a custom rule"),
    EventKind.WENT_OUT: ("are", "is", "out"),
}

# For each event that begins a turn: its text in a line of play, and whether the seat takes the pile.
_TURNS = {
    EventKind.LAID: ("{cards}", False),
    EventKind.LAID_BLIND: (moves.PLAYING_BLIND.text + " ({rank})", False),
    EventKind.FAILED_BLIND: (moves.PLAYING_BLIND.text + " ({rank}) and pick up", True),
    EventKind.LAID_FROM_STOCK: (moves.TRYING_STOCK.text + " ({rank})", False),
    EventKind.FAILED_FROM_STOCK: (moves.TRYING_STOCK.text + " ({rank}) and pick up", True),
    EventKind.PICKED_UP: (moves.PICKING_UP.text, True),
    EventKind.CHOSE_TO_PICK_UP: (moves.PICKING_UP.text, True),
}

_FORCED_INSTRUCTIONS = {
    moves.PICKING_UP.text: "pick up the pile",
    moves.TRYING_STOCK.text: "try the top card of the stock",
    moves.PLAYING_BLIND.text: "turn a face-down card",
}


class ShiestaCoach(TableCoach):
    """Shiesta's positions, moves and mistakes in a player's words."""

    choices_per_game = 20
    endgame = endgame.RULES
    how_to_type = (
        "Type the cards to lay, such as 9 9 or K, or pick up where the rules allow it. "
        "In the swap, type your whole face-up row, or keep. "
        "A card shown in another's hand is one that you saw them take."
    )

    def moves(self, state: State) -> list[Move]:
        return moves.legal_moves(state)

    def move_of(self, state: State, answers: Sequence[Words]) -> Move:
        return moves.move_of(state, answers)

    def is_mid_move(self, state: State) -> bool:
        return state.match.decision == SWAP and size_of(state.players[state.match.seat].row) > 0

    def turn(self, state: State) -> int:
        return position_text.turn_of(state)

    def goes_out(self, state: State, move: Move) -> bool:
        if state.match.decision == SWAP or not move.answers or state.centre.stock_size:
            return False
        ((_, count),) = move.answers
        return count == cards_held(state.players[state.match.seat])

    def turns_left(self, state: State, length: float) -> float:
        swaps = 0 if state.centre.turn else 2 * state.match.players * state.rules.table_size
        return max(1.0, length - state.centre.turn) + swaps

    def position(self, state: State) -> str:
        return position_text.write_position(state)

    def summary(self, state: State) -> str:
        return position_text.summarize(state)

    def read_position(self, conditions: TableConfig, typed: Mapping[str, Any]) -> State:
        return position_text.read_position(new_state(self.game, conditions), typed)

    def following(self, state: State) -> list[int]:
        return position_text.seats_from(state, state.match.seat)[1:]

    def read_move(self, state: State, text: str) -> Move:
        return moves.read_move(state, text)

    def instruction(self, state: State, move: Move) -> str:
        if state.match.decision == SWAP:
            return f"put {move.text} face up"
        return _FORCED_INSTRUCTIONS.get(move.text, f"play {move.text}")

    def usual_move(self, state: State) -> Move:
        """Return the move that `saver` would make."""
        if state.match.decision == SWAP:
            held = sorted(ranks_of(state.players[state.match.seat].hand), key=state.rules.cost.__getitem__)
            return moves.swap_move(held[-state.swap.places_left :])
        lay = lay_cheapest(look_at_turn(state))
        return moves.lay_move(lay.rank, lay.count)

    def offer(self, state: State) -> str:
        if state.match.decision == SWAP:
            held = write_cards(ranks_of(state.players[state.match.seat].hand))
            return f"Choose {counted(state.swap.places_left, 'card')} to go face up, from {held}"
        return f"You may play: {', '.join(move.text for move in self.moves(state))}"

    def is_in(self, state: State, seat: int) -> bool:
        return not is_out(state.players[seat])

    def scene(self, state: State, seat: int) -> Scene:
        centre, rules = state.centre, state.rules
        seats = {
            other: [
                [HIDDEN if rank == UNKNOWN else NAMES[rank] for rank in zone]
                for zone in position_text.known_zones(state, seat, other)
            ]
            for other in (*position_text.seats_from(state, seat)[1:], seat)
        }
        middle = {"Stock": counted(centre.stock_size, "card") if centre.stock_size else "empty"}
        if centre.run:
            pile = ranks_of(centre.pile)
            middle["Pile"] = f"{counted(len(pile), 'card')}: {write_cards(pile)}"
            middle["Top"] = write_cards([centre.run_rank] * centre.run)
            if centre.top not in (centre.run_rank, NO_RANK):
                middle["Top"] += f", over {NAMES[centre.top]}"
            if has(rules.low_ranks, centre.top):
                middle["Top"] += " (go lower)"
        elif centre.turn:
            middle["Pile"] = "empty"
        special: dict[str, str] = {}
        for name in (*ROLES, *MARKS):
            for card in map(NAMES.__getitem__, each(getattr(rules, f"{name}_ranks"))):
                special[card] = f"{special[card]} and {name}" if card in special else name
        title = f"Turn {centre.turn}" if centre.turn else "The swap"
        return Scene(title, ("hand", "face up", "face down"), seats, middle, special)

    def tell(self, state: State, event: Event, who: str | None) -> str | None:
        kind = EventKind(event.kind)
        if kind not in _EVENT_PHRASES or (kind == EventKind.DREW and who):
            return None
        mine, theirs, rest = _EVENT_PHRASES[kind]
        pile = counted(event.amount, "card")
        cards = pile if event.what == UNKNOWN else write_cards([event.what] * event.amount)
        return (
            f"{who or 'You'} {theirs if who else mine} {rest.format(rank=NAMES[event.what], cards=cards, pile=pile)}."
        )

    def turn_begun_by(self, state: State, event: Event) -> Turn | None:
        if event.kind not in _TURNS:
            return None
        text, picks_up = _TURNS[EventKind(event.kind)]
        cards = write_cards([event.what] * event.amount)
        return Turn(event.seat, text.format(rank=NAMES[event.what], cards=cards), picks_up)

    def kind_of_mistake(self, state: State, made: Move, better: Move) -> str:
        if state.match.decision == SWAP:
            return _mistake_in_swap(state, made, better)
        if self.goes_out(state, better):
            return "passed over going out"
        for move, did, should in (
            (moves.PICKING_UP, "picked up", "picking up"),
            (moves.TRYING_STOCK, "tried the stock", "trying the stock"),
        ):
            if move in (made, better):
                return f"{did} with a card legal" if made == move else f"laid a card where {should} was better"
        (rank, count), (better_rank, better_count) = made.answers[0], better.answers[0]
        is_free, better_is_free = has(state.rules.free, rank), has(state.rules.free, better_rank)
        if rank == better_rank:
            return f"laid too {'few' if count < better_count else 'many'} of a {'free' if is_free else 'ranked'} card"
        if is_free:
            return "spent the wrong free card" if better_is_free else "spent a free card with a ranked one legal"
        if better_is_free:
            return "held back a free card that was worth playing"
        return f"laid too {'low' if rank < better_rank else 'high'} a rank"


def _mistake_in_swap(state: State, made: Move, better: Move) -> str:
    made_cost, better_cost = (sum(state.rules.cost[rank] for (rank,) in move.answers) for move in (made, better))
    return f"put too {'weak' if made_cost < better_cost else 'strong'} a row face up"
