"""The `Game` class of Crazy Eights."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crazy_eights.cards import DECK, EIGHTS, SUIT_NAMES, name_of, names_of
from crazy_eights.engine import STEPS, EventKind, onlook, points_in
from crazy_eights.features import FEATURES
from crazy_eights.observations import ENCODING
from crazy_eights.state import MOST_PLAYERS, State
from crazy_eights.strategies import random, thrifty
from simulator import BadInput
from simulator.games import Event, Game, Preset, ShownZone, TableConfig, Whole, compiled, has

CARDS_DRAWN, EIGHTS_LAID = range(2)


@compiled
def count(state: State, event: Event) -> None:
    """Update the counts with one event."""
    if event.kind == EventKind.DREW:
        state.match.counts[event.seat].of[CARDS_DRAWN] += 1
    elif event.kind == EventKind.LAID:
        state.match.counts[event.seat].of[EIGHTS_LAID] += has(EIGHTS, event.what)


class CrazyEights(Game):
    """Crazy Eights with one deck, for 2 to 7 players."""

    name = "eights"
    engine = 1
    steps = STEPS
    encoding = ENCODING
    features = FEATURES
    strategies = (thrifty, random)
    most_players = MOST_PLAYERS
    highest_wins = True
    rules = {
        "hand_size": Whole(low=1, high=7, default=None, meaning="Cards dealt. Default: 7 to two players, 5 to more."),
        "draws": Whole(low=1, high=52, default=52, meaning="The most cards drawn in a turn."),
    }
    presets = {"single": Preset({"draws": 1}, "Whoever cannot lay draws one card only.")}
    counters = {"cards_drawn": "Cards taken from the stock.", "eights_laid": "Eights laid."}
    count = staticmethod(count)
    template = Path(__file__).with_name("new_strategy.txt")

    def settle(self, players: int, decks: int | None, rules: dict[str, Any]) -> TableConfig:
        if decks not in (None, 1):
            raise BadInput("Crazy Eights is played with one deck. Leave out --decks.")
        return TableConfig(players, 1, rules | {"hand_size": rules["hand_size"] or (7 if players == 2 else 5)})

    def lay_out(self, state: State, conditions: TableConfig) -> None:
        state.hand_size, state.draws = conditions.rules["hand_size"], conditions.rules["draws"]

    def score_range(self, conditions: TableConfig) -> tuple[int, int]:
        return 0, points_in(DECK)

    def length_range(self, conditions: TableConfig) -> tuple[int, int]:
        return 1, 52 * (conditions.players + 1)  # each card is drawn once, and laid once after passes all round

    def narrate(self, state: State, event: Event) -> dict[str, Any]:
        kind, hand, card = EventKind(event.kind), names_of(state.hands[event.seat]), name_of(event.what)
        deed = {
            EventKind.DEALT: f"is dealt {' '.join(hand)}, and {card} is turned up",
            EventKind.LAID: f"lays {card}",
            EventKind.NAMED: f"names {SUIT_NAMES[state.suit]}",
            EventKind.DREW: f"draws {card}",
            EventKind.PASSED: "passes",
        }[kind]
        cards = {EventKind.DEALT: hand, EventKind.LAID: [card], EventKind.DREW: [card]}.get(kind, [])
        return {"event": kind.name.lower(), "when": f"turn {state.turn}", "text": deed, "cards": cards, "hand": hand}

    def describe(self, state: State) -> str:
        hands = (f"Seat {seat}: {' '.join(names_of(state.hands[seat]))}" for seat in range(state.match.players))
        return "\n".join([str(onlook(state, 0)).partition("\n")[0], *hands])

    def shown_zones(self, state: State, viewer: int) -> Iterator[ShownZone]:
        yield ShownZone("top", cards=(name_of(state.top),), note=f"{SUIT_NAMES[state.suit]} to follow")
        yield ShownZone("cards in the stock", note=str(state.stock.bit_count()))
        for seat in range(state.match.players):
            hand = tuple(names_of(state.hands[seat]))
            yield ShownZone("hand", seat, cards=hand) if seat == viewer else ShownZone("hand", seat, hidden=hand)
