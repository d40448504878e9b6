"""Refusing a typed position that Shiesta's rules cannot reach.

Each check is a necessary condition, so no position from a real game fails one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from simulator.errors import BadInput
from simulator.games.shiesta.narration import UNKNOWN, write_cards
from simulator.games.shiesta.ranks import NAMES
from simulator.games.shiesta.state import Rules
from simulator.inputs.text import counted
from simulator.kernel.bags import copies
from simulator.kernel.bits import each, has

Zones = list[list[int]]  # hand, face up, face down


@dataclass(frozen=True)
class TypedCards:
    """The cards of a typed position. The seats start with the one to move, and the pile with its bottom card."""

    seats: Sequence[Zones]
    pile: list[int]
    stock: int
    gone: list[int]

    def in_play(self) -> list[int]:
        """Return every card that has not left the game, named or not."""
        return [*(rank for zones in self.seats for zone in zones for rank in zone), *self.pile, *[UNKNOWN] * self.stock]

    def named_seats(self) -> list[tuple[str, Zones]]:
        """Return each seat with the words by which a message names it."""
        others = ["--other"] if len(self.seats) == 2 else [f"--other number {n}" for n in range(1, len(self.seats))]
        return list(zip(["--me", *others], self.seats, strict=True))


def is_as_dealt(rules: Rules, cards: TypedCards) -> bool:
    """Return whether every zone has the size that the deal gives it."""
    sizes = [rules.hand_dealt, rules.table_size, rules.table_size]
    is_stock_whole = cards.stock == rules.cards - len(cards.seats) * sum(sizes)
    return is_stock_whole and all([len(zone) for zone in zones] == sizes for zones in cards.seats)


def check_as_dealt(rules: Rules, cards: TypedCards, when: str) -> None:
    """Refuse a position before the first lay in which a seat's zones are not of the sizes dealt."""
    for name, zones in cards.named_seats():
        hand, face_up, face_down = map(len, zones)
        if (hand, face_up, face_down) != (rules.hand_dealt, rules.table_size, rules.table_size):
            raise BadInput(
                f"{when}, every player has {counted(rules.hand_dealt, 'card')} in hand, {rules.table_size} face up "
                f"and {rules.table_size} face down, but {name} has {hand}, {face_up} and {face_down}. "
                "Write each seat in full: HAND / FACE UP / FACE DOWN."
            )


def check_reachable(rules: Rules, cards: TypedCards, has_hooks: bool = False) -> None:
    """Refuse a position during play that cannot arise. The decks are known to hold the cards that it names.

    With `has_hooks`, cards may have been laid in any order, and any may have left the game.
    """
    for name, zones in cards.named_seats():
        _check_seat(rules, name, zones, cards.stock)
    _check_pile(rules, cards.pile, has_hooks)
    _check_totals(rules, cards, has_hooks)


def _check_seat(rules: Rules, name: str, zones: Zones, stock: int) -> None:
    hand, face_up, face_down = map(len, zones)
    if stock and hand < rules.hand_dealt:
        may_be_count = name != "--me" and hand == 1 and NAMES[zones[0][0]].isdigit()
        advice = f"For {NAMES[zones[0][0]]} unknown cards, write ?{NAMES[zones[0][0]]}." if may_be_count else ""
        raise BadInput(
            f"{name} has {counted(hand, 'card') if hand else 'no cards'} in hand, but while the stock lasts every "
            f"player draws up to {rules.hand_size}. {advice or 'Check that hand, --stock and the rule hand_size.'}"
        )
    if stock and min(face_up, face_down) < rules.table_size:
        raise BadInput(
            f"{name} has {counted(face_up, 'card')} face up and {face_down} face down, but while the stock lasts every "
            f"player still has {rules.table_size} of each. Check that seat, --stock and the rule table_size."
        )
    if face_up and face_down < rules.table_size:
        raise BadInput(
            f"{name} has {counted(face_down, 'card')} face down, but none is turned before the face-up row is empty. "
            f"Write ?{rules.table_size} for that row, or check the rule table_size."
        )


def _check_pile(rules: Rules, pile: list[int], has_hooks: bool) -> None:
    """Refuse a pile that cannot arise in any order of its lower cards, which `play` and `review` list by rank."""
    for rank in reversed(pile):
        if has(rules.burn_ranks | rules.attack_ranks, rank):
            role = "burn" if has(rules.burn_ranks, rank) else "attack"
            raise BadInput(
                f"The pile cannot hold {NAMES[rank]}: it is the {role} card, which leaves no pile. "
                "Give only the cards laid after it, or check the rules."
            )
    if not pile:
        return
    opaque = [rank for rank in pile if not has(rules.glass_ranks, rank)]
    if opaque and opaque[-1] == UNKNOWN:
        below_glass = "" if pile[-1] == UNKNOWN else f", which is the card below the glass {NAMES[pile[-1]]}"
        raise BadInput(f"Name the top of the pile{below_glass}. A ? may stand only below it, as in --pile '?6 5'.")
    if rules.four_burns and not has_hooks:
        _check_no_four(rules, pile, opaque)
    if UNKNOWN not in pile and not has_hooks:
        _check_order(rules, opaque)


def _check_order(rules: Rules, opaque: list[int]) -> None:
    later = _later_ranks(rules, set(opaque))
    for rank in later:
        if opaque[-1] not in later[rank]:
            raise BadInput(
                f"The pile cannot have {NAMES[opaque[-1]]} on top: it does not go on {NAMES[rank]}, and no card of the "
                "pile could lie between them. Write it from the bottom up, with ? for each card that you forget."
            )


def _check_no_four(rules: Rules, pile: list[int], opaque: list[int]) -> None:
    fours = []
    for cards in (pile, opaque) if rules.four_through_glass and opaque else (pile,):
        *_, (rank, run) = ((rank, len(list(run))) for rank, run in groupby(cards))
        lower = cards[:-run]
        if run >= 4:
            fours.append(rank)
        if UNKNOWN not in lower:
            fours += [
                rank for rank in set(lower) if lower.count(rank) >= 4 and not _can_separate(rules, rank, set(lower))
            ]
    if fours:
        raise BadInput(
            f"The pile cannot hold {write_cards([fours[0]] * 4)} together: four of a rank would have burnt it. "
            "Give only the cards laid after them, and name the others in --gone."
        )


def _can_separate(rules: Rules, rank: int, ranks: set[int]) -> bool:
    """Return whether cards of these ranks could lie between two cards of one rank, and so break their run."""
    if has(rules.glass_ranks, rank):
        return len(ranks) > 1
    later = _later_ranks(rules, {other for other in ranks if not has(rules.glass_ranks, other)})
    if len(later) < len(ranks) and not rules.four_through_glass:
        return True
    return any(rank in later[other] for other in later[rank] - {rank})


def _later_ranks(rules: Rules, ranks: set[int]) -> dict[int, set[int]]:
    """Return for each rank those that could lie on or above it, itself included, in a pile of only these ranks."""
    later = {rank: {rank} | (ranks & set(each(rules.legal_on[rank]))) for rank in sorted(ranks)}
    for between in ranks:  # Warshall's transitive closure
        for above in later.values():
            if between in above:
                above |= later[between]
    return later


def _check_totals(rules: Rules, cards: TypedCards, has_hooks: bool) -> None:
    in_play, gone = cards.in_play(), Counter(cards.gone)
    left = rules.cards - len(in_play)
    if (unnamed_gone := left - len(cards.gone)) < 0:
        raise BadInput(
            f"The position has {len(in_play) + len(cards.gone)} cards, but with {counted(rules.decks, 'deck')} the "
            f"game has {rules.cards}. Check the counts, or give more decks."
        )
    unnamed = {rank: copies(rules.deck, rank) - in_play.count(rank) - gone[rank] for rank in each(rules.ranks)}
    may_be_in_pile = sum(unnamed[rank] for rank in each(rules.ranks & ~rules.burn_ranks & ~rules.attack_ranks))
    if cards.pile.count(UNKNOWN) > may_be_in_pile:
        raise BadInput(
            f"The pile has {counted(cards.pile.count(UNKNOWN), 'unknown card')}, but only {may_be_in_pile} of the "
            "cards not named could lie in a pile. Check the counts, or give more decks."
        )
    if not has_hooks:
        _check_gone(rules, left, gone, {rank: gone[rank] + min(unnamed[rank], unnamed_gone) for rank in unnamed})


def _check_gone(rules: Rules, left: int, gone: Counter[int], most_gone: dict[int, int]) -> None:
    """Refuse cards that have left the game where no pile can have burnt, unless they can all be attack cards."""
    for rank, count in most_gone.items():
        makes_four = rules.four_burns and count >= 4 and not has(rules.attack_ranks, rank)
        if makes_four or (count and has(rules.burn_ranks, rank)):
            return
    attacks = list(each(rules.attack_ranks))
    if set(gone) - set(attacks) or left > sum(most_gone[rank] for rank in attacks):
        can_burn = rules.burn_ranks or rules.four_burns
        why = "nothing that burns a pile can be among them" if can_burn else "these rules never burn a pile"
        raise BadInput(
            f"{counted(left, 'card')} of the {rules.cards} would have left the game, but {why}. "
            "Check --stock and --gone, and give the whole pile, with ? for each card that you forget."
        )
