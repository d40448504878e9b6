"""Shiesta's cards as people type them."""

import re
from collections.abc import Iterable
from itertools import groupby

from simulator.errors import BadInput, quoted
from simulator.games.shiesta.ranks import NAMES, NO_RANK, RANKS, find_rank
from simulator.games.shiesta.state import MAX_CARDS
from simulator.kernel.bags import Bag, copies

UNKNOWN = NO_RANK

_SUITS = re.compile(r"[♠♣♥♦♤♧♡♢\ufe0e\ufe0f]|\bof\s+(spade|club|heart|diamond)s?\b")
_UNKNOWNS = re.compile(r"\?(?P<count>[0-9]{1,6})|\?+")


def read_cards(text: object) -> list[int]:
    """Return the ranks in a text such as "4, 10h jack ?2", with UNKNOWN for each card that is not known."""
    written = " ".join(map(str, text)) if isinstance(text, list | tuple) else str(text)
    words = _SUITS.sub(" ", written.lower()).replace(",", " ").split()
    cards: list[int] = []
    for word in [] if words in (["-"], ["empty"]) else words:
        if unknowns := _UNKNOWNS.fullmatch(word):
            cards += [UNKNOWN] * int(unknowns["count"] or len(word))
        elif rank := find_rank(word) or (word[-1] in "schd" and find_rank(word[:-1])):
            cards.append(rank)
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
