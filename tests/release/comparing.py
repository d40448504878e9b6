"""Comparing what a release gave with what today's code gives. Later versions may add fields, but not change any.

They may also add measures, whose rows follow all those that the release had.
"""

import math

from tests.released import fields

# Wording, timing, places on disk and lists that grow with the catalogue. Only their presence is promised.
FREE = {
    *("finding", "notes", "expert_notes", "meanings", "reason", "text"),
    *("version", "timing", "saved", "model", "sources", "stronger"),
}
# An interval may move in its last digits with the library that gives Student's quantile.
TOLERANCE, INTERVAL_TOLERANCE = 1e-9, 1e-3


def differences(then, now, free=FREE, path=""):
    """Return a line for each value of `then` that `now` lacks or changes, ignoring values under the keys in `free`."""
    if isinstance(then, dict) and isinstance(now, dict):
        lost = [f"{path}.{key} is gone" for key in then if key not in now]
        shared = [key for key in then if key in now and key not in free]
        added = [f"{path}.{key} is new" for key in now if key not in then and path.endswith("_counts")]
        return (
            lost + added + [line for key in shared for line in differences(then[key], now[key], free, f"{path}.{key}")]
        )
    if isinstance(then, list) and isinstance(now, list) and (len(then) == len(now) or gains_measures(then, now)):
        pairs = enumerate(zip(then, now, strict=False))
        return [line for place, pair in pairs for line in differences(*pair, free, f"{path}[{place}]")]
    return [] if is_same(then, now, path) else [f"{path} was {then!r:.200}, and is {now!r:.200}"]


def gains_measures(then, now):
    """Return whether `now` has further rows after those of `then`, all of measures that `then` does not have."""
    if not 0 < len(then) < len(now) or not all(isinstance(row, dict) and "measure" in row for row in then + now):
        return False
    return {row["measure"] for row in then}.isdisjoint(row["measure"] for row in now[len(then) :])


def is_same(then, now, path):
    if {type(then), type(now)} <= {int, float}:
        if path.endswith(("low", "high", "games_to_settle")):
            return math.isclose(then, now, rel_tol=INTERVAL_TOLERANCE, abs_tol=INTERVAL_TOLERANCE / 10)
        return math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return type(then) is type(now) and then == now


def lost_fields(then, document):
    """Return those of the recorded fields that a document lacks. One that was null may now have any type."""
    now = fields(document)
    now |= {f"{field.rpartition(':')[0]}:NoneType" for field in now}
    # This key is the name of whoever played, and Shiesta's default expert has changed.
    now |= {field.replace(".sources.strategies.champion:", ".sources.strategies.master:") for field in now}
    return sorted(set(then) - now)
