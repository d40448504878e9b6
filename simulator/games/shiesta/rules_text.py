"""One table's rules, as a text that a group could play by."""

from collections.abc import Iterable, Iterator

from simulator.games.game import TableConfig
from simulator.games.shiesta.ranks import JOKER, NAMES, SUITED_RANKS, names_of, ranks_named
from simulator.games.shiesta.rules import FREE_ROLES, ROLES, full_deal, one_deck
from simulator.inputs.text import counted


def rules_text(config: TableConfig) -> str:
    """Return a table's rules as paragraphs."""
    return "\n\n".join(_Writer(config).paragraphs())


def _joined(words: Iterable[str], last: str = "or") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def _any_of(ranks: Iterable[int]) -> str:
    names = _joined(names_of(ranks))
    return f"{'an' if names[0] in '8A' else 'a'} {names}"


class _Writer:
    """The writer of a table's rules. It leaves out any rule that cannot come into play there."""

    def __init__(self, config: TableConfig) -> None:
        self.players, self.decks, self.rules = config.players, config.decks, config.rules
        self.deck = one_deck(self.rules)
        named = {JOKER: "wild"} | {rank: role for role in ROLES for rank in ranks_named(self.rules[role])}
        self.role = {rank: named.get(rank) for rank in self.deck}
        self.ranked = [rank for rank, role in self.role.items() if role not in FREE_ROLES]
        self.normal = [rank for rank in self.ranked if self.role[rank] != "low"]
        self.cards = sum(self.deck.values()) * self.decks
        self.is_short = full_deal(self.players, self.rules) > self.cards
        self.stock = self.cards - full_deal(self.players, self.rules) + self.players * self.is_short

    def paragraphs(self) -> Iterator[str]:
        parts = {
            "Cards": self._cards(),
            "Deal": self._deal(),
            "Start": self._start(),
            "A turn": self._turn(),
            "Table cards": self._table_cards(),
            "Special cards": self._special_cards(),
            "Four of a kind": self._four(),
            "End": self._end(),
        }
        for heading, sentences in parts.items():
            if text := " ".join(sentences):
                yield f"{heading}. {text}".replace(" \n", "\n")

    def _with_role(self, *roles: str) -> list[int]:
        return [rank for rank, role in self.role.items() if role in roles]

    def _cards(self) -> Iterator[str]:
        jokers = f", with {counted(self.deck[JOKER] * self.decks, 'joker')}" if JOKER in self.deck else ""
        lacking = [rank for rank in SUITED_RANKS if rank not in self.deck]
        without = f", without any {_joined(names_of(lacking))}" if lacking else ""
        yield f"{self.players} players use {counted(self.decks, 'deck')}{jokers}{without}: {self.cards} cards."
        yield "Suits do not matter."
        if self.ranked:
            yield f"From low to high, they rank {' '.join(names_of(self.ranked))}."

    def _deal(self) -> Iterator[str]:
        row, hand = self.rules["table_size"], self.rules["hand_size"] - self.is_short
        rows = f"{counted(row, 'card')} face down, which nobody sees, {row} face up, and " if row else ""
        yield f"Each player gets {rows}a hand of {hand}."
        yield f"The stock is the rest: {counted(self.stock, 'card')}." if self.stock else "That leaves no stock."
        if row and self.rules["swap"]:
            yield (
                "Then all may swap cards between hand and face-up row, at the same time."
                if self.rules["swap_seen"]
                else "Before any row is shown, all may swap cards between hand and face-up row."
            )

    def _start(self) -> Iterator[str]:
        starter, is_free = self.rules["starter"], self.rules["opening"] == "free" or not self.normal
        lowest = f"lowest of {' '.join(names_of(self.normal))}"
        by_lot = self.rules["starter_tie"] == "lot"
        if starter == "first":
            yield "Seat 1 starts." if is_free else f"Seat 1 starts, and must lay its {lowest}."
            if not is_free:
                yield "If it has none, the first seat that has one does so. If nobody has, seat 1 lays freely."
        elif not self.normal or (starter == "face_up" and not self.rules["table_size"]):
            yield "The starter is drawn by lot." if by_lot else "Seat 1 starts."
            if not is_free:
                yield f"The starter must lay their {lowest}, if they hold one."
        else:
            yield f"Whoever has the {lowest} {'in hand' if starter == 'lowest' else 'face up'} starts."
            yield f"A tie {'is drawn by lot' if by_lot else 'goes to the earliest seat'}."
            if not is_free:
                yield "The starter must lay the lowest of those ranks in their hand, if they hold one."
        if is_free:
            yield "The first turn is like any other."
        yield "Play goes clockwise."

    def _turn(self) -> Iterator[str]:
        rules = self.rules
        higher = "at least as high as" if rules["equal"] else "higher than"
        yield f"Lay one or more cards of one rank, {higher} the top of the pile."
        if rules["special_lead"] or len(self.normal) in (0, len(self.deck)):
            yield "Any rank may start a pile."
        else:
            yield f"A pile must start with one of {' '.join(names_of(self.normal))}, if you can choose such a card."
        if self.stock:
            yield f"Then draw up to {counted(rules['hand_size'], 'card')} while the stock lasts."
        unwilling = ", or do not want to" if rules["voluntary_pickup"] else ""
        if not unwilling:
            yield "You must lay if you can."
        yield f"If you cannot{unwilling}, take the pile into your hand, and the next player starts a new one."
        if unwilling:
            yield "An empty pile cannot be taken."
        if rules["stock_try"] and self.stock:
            forced = ", except in a forced first lay" if rules["opening"] == "lowest" and self.normal else ""
            yield f"While the stock lasts you may turn its top card instead{forced}, and with nothing to lay you must."
            yield "If it may be laid, it is. If not, take it with the pile."

    def _table_cards(self) -> Iterator[str]:
        if not self.rules["table_size"]:
            return
        yield "With an empty hand, play from your face-up row."
        if self.rules["hand_with_face_up"]:
            yield "Once the stock is empty, a lay of your whole hand may add face-up cards of its rank."
        if self.rules["face_up_pickup"]:
            order = [*self.ranked, *(rank for role in FREE_ROLES for rank in self._with_role(role))]
            yield "If you take the pile while playing from the row, also take one card of the row:"
            yield f"the first in the order {' '.join(names_of(order))}."
        else:
            yield "If you take the pile, the row stays where it is."
        yield "When the row has gone too, turn one face-down card each turn."
        yield "If it may not be laid, take it with the pile."

    def _special_cards(self) -> Iterator[str]:
        alike: dict[str, list[int]] = {}
        for rank in self.deck:
            if text := " ".join(self._special(rank)):
                alike.setdefault(text, []).append(rank)
        if alike:
            but = "Except for skipping, an" if self.rules["skip_each"] and self._with_role("skip") else "An"
            yield f"{but} effect applies once, however many cards are laid."
        for text, ranks in alike.items():
            yield f"\n- {', '.join(names_of(ranks))}: {text}"

    def _special(self, rank: int) -> Iterator[str]:
        rules, role = self.rules, self.role[rank]
        again = rank in ranks_named(rules["again"])
        if role == "burn":
            barred = [top for top in self.ranked if self._bars_burning(top)]
            yield f"Goes on anything but {_any_of(barred)}." if barred else "Goes on anything."
        elif role in FREE_ROLES or (role == "low" and rules["low_on_any"]):
            yield "Goes on anything."
        if rank in ranks_named(rules["reverse"]) or (role == "low" and rules["low_reverses"]):
            yield "Play changes direction."
        match role:
            case "wild":
                yield "Anything may follow."
            case "glass":
                yield "The card under it still counts as the top."
            case "low":
                limit = f"lower than {NAMES[rank]}" if rules["low_strict"] else f"{NAMES[rank]} or lower"
                has_others = len(self.ranked) < len(self.deck) or rules["low_on_any"]
                free = ", or one that goes on anything" if has_others else ""
                yield f"The next card must be {limit}{free}."
            case "skip" if rules["skip_each"]:
                yield "Each one laid skips one more player, and that can come round to you."
            case "skip":
                yield "The next player is skipped."
            case "attack":
                then = "" if again else ", and misses their turn" if rules["attack_skips"] else ", and starts a new one"
                yield f"It leaves the game. The next player takes the pile{then}."
            case "burn":
                yield "It leaves the game with the pile."
                if not again:
                    yield f"{self._leader_after_burn} a new one."
        if again:
            yield "You take another turn."

    def _bars_burning(self, top: int) -> bool:
        on_low = self.role[top] == "low" and not self.rules["burn_on_low"]
        return on_low or top > ranks_named(self.rules["burn_up_to"])[0]

    @property
    def _leader_after_burn(self) -> str:
        return "You start" if self.rules["burn_again"] else "The next player starts"

    def _four(self) -> Iterator[str]:
        if not self.rules["four_burns"]:
            return
        yield "If your lay puts four of a rank on top, the pile leaves the game, and they have no other effect."
        yield f"{self._leader_after_burn} a new pile."
        if glass := self._with_role("glass"):
            breaks = "does not break" if self.rules["four_through_glass"] else "breaks"
            yield f"{_any_of(glass).replace('a', 'A', 1)} between them {breaks} the four."
        if attack := self._with_role("attack"):
            yield f"{_any_of(attack).replace('a', 'A', 1)} never reaches the pile, and so makes no four."

    def _end(self) -> Iterator[str]:
        yield "The first player with no cards wins."
        if self.rules["play_out"] and self.players > 2:
            yield "The others play on, passing over those who are out, and the last with cards loses."
        else:
            yield "The game ends at once, and whoever holds the most cards loses."
        yield f"A game still going after {counted(self.rules['max_turns'], 'turn')} is unfinished."
