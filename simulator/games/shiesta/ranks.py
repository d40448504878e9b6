"""Shiesta's ranks, and how they are typed and shown."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from simulator.inputs.options import Option, Value
from simulator.inputs.text import as_list, normalised
from simulator.kernel.bits import as_set


class Rank(IntEnum):
    """A rank is the number on the card, going on to 14 for an ace and 15 for a joker."""

    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13
    ACE = 14
    JOKER = 15


NO_RANK, JOKER = 0, int(Rank.JOKER)
RANKS = range(Rank.TWO, JOKER + 1)
SUITED_RANKS = RANKS[:-1]
ALL_RANKS = as_set(sum(1 << rank for rank in SUITED_RANKS))

NAMES = {NO_RANK: "none"} | dict(zip(RANKS, [*"23456789", "10", *"JQKA", "joker"], strict=True))
LETTERS = dict(zip(RANKS, "23456789TJQKAX", strict=True))

_BY_WORD = {normalised(name): rank for names in (NAMES, LETTERS) for rank, name in names.items()} | {
    normalised(rank.name): int(rank) for rank in Rank
}
_SEPARATOR = re.compile(r"\s*[+,]\s*|\s+")


def find_rank(word: object) -> int | None:
    """Return the rank typed as 10, T or ten, or as J or jack. Return NO_RANK for `none`, and None for anything else."""
    return int(word) if isinstance(word, Rank) else _BY_WORD.get(normalised(word))


def names_of(ranks: Iterable[int]) -> list[str]:
    """Return each rank's name as it is shown."""
    return [NAMES.get(rank, f"rank {rank}") for rank in ranks]


def ranks_named(value: str) -> list[int]:
    """Return the ranks in the value of a `RanksOption`."""
    return [_BY_WORD[normalised(name)] for name in value.split("+") if name != "none"]


@dataclass(frozen=True, kw_only=True)
class RankOption(Option):
    """An option whose value is one rank other than the joker."""

    @property
    def allowed(self) -> str:
        return "a rank (2 to 10, J, Q, K, A)"

    def parse(self, given: object) -> Value | None:
        rank = find_rank(given)
        return NAMES[rank] if rank is not None and rank in SUITED_RANKS else None

    def encode(self, value: Any) -> float:
        return _BY_WORD[normalised(value)]


@dataclass(frozen=True, kw_only=True)
class RanksOption(Option):
    """An option whose value is any number of ranks: their names in rising order, joined by +."""

    @property
    def allowed(self) -> str:
        return "a rank (2 to 10, J, Q, K, A, joker), several joined by +, or none"

    def parse(self, given: object) -> Value | None:
        parts = as_list(given) or ["none"]
        words = [
            word
            for part in parts
            for word in ([part] if isinstance(part, Rank) else _SEPARATOR.split(normalised(part)))
        ]
        ranks = set(map(find_rank, words))
        if None in ranks or (NO_RANK in ranks and len(ranks) > 1):
            return None
        return "+".join(names_of(sorted(rank or NO_RANK for rank in ranks)))


CHEAP_FIRST = 0
ORDER_PLACES = 13


@dataclass(frozen=True, kw_only=True)
class OrderOption(Option):
    """An order of all the ranks, in which the joker is last unless it is named.

    Compiled code gets CHEAP_FIRST, or four bits for each rank, the first one lowest. The last rank is left out, since
    a parameter has 53 bits.
    """

    @property
    def allowed(self) -> str:
        return "all 13 ranks once each, as in 345689JQK27AT, with X for the joker if you like, or cheap"

    def parse(self, given: object) -> Value | None:
        if normalised(given) == "cheap":
            return "cheap"
        letters = "".join(str(given).upper().replace("10", "T").split())
        with_joker = letters if LETTERS[JOKER] in letters else letters + LETTERS[JOKER]
        return letters if sorted(with_joker) == sorted(LETTERS.values()) else None

    def encode(self, value: Any) -> float:
        if value == "cheap":
            return CHEAP_FIRST
        return sum(_BY_WORD[normalised(letter)] << 4 * place for place, letter in enumerate(value[:ORDER_PLACES]))
