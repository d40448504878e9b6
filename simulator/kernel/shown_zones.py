"""A game's cards as a page draws them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ShownZone:
    """One place where cards lie, or one figure, at one moment.

    Attributes:
        name: What players call it, such as "hand". No seat has two of one name.
        seat: The seat that has it, from 0, or None if all share it.
        cards: The cards that the viewer knows, with the top of a pile last. "10H" is drawn with its suit.
        hidden: The cards that the viewer does not know. "?" is one that is not even drawn yet.
        note: A short text to go with the cards, or in place of them.
        by_arrival: Whether the cards are to be put in the order in which they came, which the state does not keep.
    """

    name: str
    seat: int | None = None
    cards: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    note: str = ""
    by_arrival: bool = False
