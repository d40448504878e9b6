"""What differs between the set-ups of two stored results."""

import zlib
from collections.abc import Sequence
from typing import Any

from simulator.commands.diff.document import SOURCE_OF, SetupDifference
from simulator.reporting.documents import Json

_RULE = "rules."  # starts a rule's key, which keeps it only if something else has the rule's name
_BY_CELL = ("rules", "vary")  # their effect is read from the cells


def cells_of(result: Json) -> list[Json]:
    """Return a result's cells. One without axes is its own only cell."""
    return result.get("cells", [result])


def setup_differences(a: Json, b: Json) -> list[SetupDifference]:
    """Return each setting that differs, with those last that only choose the sample.

    A rule counts by its value in force. One that both leave at its default is left out, though that may follow the
    table's size.
    """
    rules = list(dict.fromkeys(name for each in (a, b) for cell in cells_of(each) for name in cell["changed_rules"]))
    (ours, our_code), (theirs, their_code) = ((_settings(each, rules), _digests(each)) for each in (a, b))
    values = {key: (ours.get(key), theirs.get(key)) for key in ours | theirs}
    values |= {key: (our_code[key], their_code[key]) for key in our_code if key in their_code}
    differences = [
        SetupDifference(key if key.removeprefix(_RULE) in values else key.removeprefix(_RULE), one, other)
        for key, (one, other) in values.items()
        if one != other
    ]
    return sorted(differences, key=lambda each: each.is_incidental)


def _settings(result: Json, rules: Sequence[str]) -> dict[str, Any]:
    cells, setup = cells_of(result), result["setup"]
    axes = {axis: values for axis, values in setup.get("vary", {}).items() if axis not in cells[0]["rules"]}
    return {
        **{key: value for key, value in setup.items() if key not in _BY_CELL},
        **{axis: _one_or_all(values) for axis, values in axes.items()},
        **{size: _one_or_all([cell[size] for cell in cells]) for size in ("players", "decks")},
        **{_RULE + name: _one_or_all([cell["rules"].get(name) for cell in cells]) for name in rules},
        "replacement": result["sources"].get("replacement"),
        "engine": result["engine"],
        "version": result["version"],
    }


def _digests(result: Json) -> dict[str, str]:
    """Return a short digest of each strategy's source, and of each file that the result keeps."""
    sources = result["sources"]
    files = {name: f"{zlib.crc32(ascii(text).encode()):08x}" for name, text in sources.get("files", {}).items()}
    return {f"{SOURCE_OF}{name}": digest[:8] for name, digest in (sources["strategies"] | files).items()}


def _one_or_all(values: Sequence[Any]) -> Any:
    """Return the one value that all of these are, or else the list of the distinct ones."""
    distinct = list(dict.fromkeys(values))
    return distinct if len(distinct) > 1 else distinct[0]
