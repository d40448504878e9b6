"""The names of an effect's measures. Documents need them, and must not wait for Numba as effects.py does."""

RATES = ("unfinished", "seat_advantage", "skill")  # the measures that are shares of the games
PERCENTILES = {"length_p10": 0.1, "length_p90": 0.9}


def rate_name(event: str, length_unit: str) -> str:
    """Return the name of an event's rate, such as `pick_ups_per_turn`. `length_unit` is in the plural."""
    return f"{event}_per_{length_unit.removesuffix('s').replace(' ', '_')}"
