"""Names, numbers, counts, ranges and KEY=VALUE pairs, as people type them."""

import numbers
import os
import re
import shlex
from collections.abc import Iterable, Mapping
from decimal import Decimal, DecimalException

from simulator.errors import BadInput, quoted

MAX_GAMES = 10**15
MAX_CELLS = 10_000

_NUMBER = re.compile(r"[+-]?(\d{1,3}([, ]\d{3})+|\d+(_\d+)*)?(\.\d*)?(e[+-]?\d{1,3})?", re.ASCII)
_MULTIPLIERS = {"k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}


def normalised(name: object) -> str:
    """Return a name in lower case, without surrounding spaces."""
    return str(name).strip().lower()


def normalised_key(name: object) -> str:
    """Return an option's name in lower case, with underscores for dashes."""
    return normalised(name).replace("-", "_")


def exact_number(value: object) -> Decimal | None:
    """Return `value` as a finite number, or None if it is not one."""
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return Decimal(int(value))
    text = normalised(value)
    if not _NUMBER.fullmatch(text) or re.match(r"[+-]?0+[, ]", text):  # 0,005 is a decimal comma, not five
        return None
    try:
        return Decimal(re.sub("[, _]", "", text))
    except DecimalException:
        return None


def scaled_number(value: object) -> Decimal | None:
    """Return `value` as a finite number, or None. It may have a suffix, as in 250k or 1.5M."""
    if isinstance(value, str) and (suffix := normalised(value)[-1:]) in _MULTIPLIERS:
        number = exact_number(normalised(value)[:-1])
        return None if number is None else number * _MULTIPLIERS[suffix]
    return exact_number(value)


def read_games(value: object) -> int:
    """Return a number of games, or raise BadInput."""
    is_ambiguous = isinstance(value, str) and re.fullmatch(r"\s*\d{1,3}\.000\s*", value)  # 1.000 may mean a thousand
    number = None if is_ambiguous else scaled_number(value)
    if number is None or not 1 <= number <= MAX_GAMES or number != int(number):
        raise BadInput(
            f"games cannot be {quoted(value)}: it must be a whole number from 1 to 10^15, such as 5000, 250k or 1M."
        )
    return int(number)


def as_list(value: object) -> list[object]:
    """Return one value, several or None as a list. A string or a mapping counts as one."""
    if value is None:
        return []
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return list(value)
    return [value]


def read_series(name: str, value: object) -> list[object]:
    """Return the values of an axis, given as a list or as text such as `1,2,4`, `1..6` or `1..3,8`."""
    if isinstance(value, range):
        value = value[: MAX_CELLS + 1]
    series: list[object] = []
    for part in value.split(",") if isinstance(value, str) else as_list(value):
        if isinstance(part, str) and not part.strip():
            raise BadInput(f"{name} has an empty value in {quoted(value)}. Write a list as 1,2,4 or a range as 1..6.")
        if isinstance(part, str) and (ends := re.fullmatch(r"\s*(\d+)\s*-\s*(\d+)\s*", part)):
            raise BadInput(f"{name} cannot be {quoted(part)}. Write a range as {ends[1]}..{ends[2]}.")
        is_range = isinstance(part, str) and ".." in part and not normalised(part).endswith((".toml", ".py"))
        series += _read_range(name, str(part)) if is_range else [part]
        if len(series) > MAX_CELLS:
            raise BadInput(f"{name} has more than {MAX_CELLS:,} values, the limit of cells in a sweep.")
    if not series:
        raise BadInput(f"{name} has no values. Write a list as 1,2,4 or a range as 1..6.")
    return series


def _read_range(name: str, text: str) -> range:
    first, last = (exact_number(end) for end in text.split("..", 1))
    if first is None or last is None or first != int(first) or last != int(last) or "..." in text:
        raise BadInput(f"{name} cannot be {quoted(text)}: a range has a whole number at each end, as in 1..6.")
    if first > last:
        raise BadInput(f"The range {quoted(text)} of {name} is reversed. Write {last}..{first}.")
    return range(int(first), int(last) + 1)[: MAX_CELLS + 1]


def read_pairs(noun: str, given: object, example: str) -> list[tuple[str, object]]:
    """Return the keys and values of a mapping, or of one or more texts of the form KEY=VALUE."""
    pairs: list[tuple[str, object]] = []
    if isinstance(given, Mapping):
        for key, value in given.items():  # TOML reads an unquoted 1.reaction as a table within a table
            is_table = isinstance(value, Mapping) and value
            pairs += [(f"{key}.{inner}", each) for inner, each in value.items()] if is_table else [(key, value)]
        return [(normalised_key(key), value) for key, value in pairs]
    for item in as_list(given):
        key, equals, value = str(item).partition("=")
        if not equals or not key.strip():
            raise BadInput(f"The {noun} {quoted(item)} is not of the form KEY=VALUE, as in {example}.")
        pairs.append((normalised_key(key), value.strip()))
    return pairs


def format_value(value: object) -> str:
    """Return a value in the form in which it is typed."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun: 1 deck, 2,000 games."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_article(noun: str) -> str:
    """Return a noun with "a" or "an" before it."""
    return f"{'an' if noun.startswith(tuple('aeiou')) else 'a'} {noun}"


def safe_name(name: str) -> str:
    """Return a name in letters, digits and dashes only, so that in a path it cannot lead to another folder."""
    return re.sub(r"\W+", "-", name.lower()).strip("-")[:50]


def shell_line(words: Iterable[str]) -> str:
    """Return a command line, quoted for this platform's shell."""
    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Return a word in double quotes, which cmd and PowerShell both take. PowerShell reads a bare `a,b` as a list."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return '"' + re.sub(r"(\\+)$", r"\1\1", word).replace('"', '""') + '"'
