"""A card is 13 * suit + rank, from 0 to 51, so that any cards of one deck are a set in one integer."""

from simulator.games import compiled, each

RANKS, SUITS = ("A", *"23456789", "10", *"JQK"), "SHDC"
SUIT_NAMES = ("spades", "hearts", "diamonds", "clubs")
EIGHT = RANKS.index("8")

DECK = 2**52 - 1
_ACES = sum(1 << 13 * suit for suit in range(4))
EIGHTS = _ACES << EIGHT


@compiled
def of_suit(suit: int) -> int:
    """Return the set of a suit's cards."""
    return (2**13 - 1) << 13 * suit


@compiled
def of_rank(rank: int) -> int:
    """Return the set of a rank's cards."""
    return _ACES << rank


@compiled
def points(card: int) -> int:
    """Return a card's points: 50 for an eight, 10 for a court card, and otherwise its pips."""
    return 50 if card % 13 == EIGHT else min(card % 13 + 1, 10)


def name_of(card: int) -> str:
    """Return a card's name, such as 8S."""
    return RANKS[card % 13] + SUITS[card // 13] if 0 <= card < 52 else f"card {card}"


def names_of(cards: int) -> list[str]:
    """Return the names of a set's cards."""
    return [name_of(card) for card in each(cards)]
