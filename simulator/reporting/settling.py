"""How to settle what a finding leaves undecided.

It is always by --until-decided. Adding a number of games, and then more until a verdict appears, finds false ones.
"""

from collections.abc import Sequence

from simulator.inputs.text import MAX_GAMES, shell_line

_CAP_FACTOR = 10  # a run that reached its cap is offered this many times the games that it seems to need


def how_to_settle(by: str, judged_by: str) -> str:
    """Return the sentence that follows a finding's number of games, for a lead in the rate `by`."""
    if by != judged_by:  # a run's tallies and its stopping rule are for the rate that it is judged by
        return f"A new run with --by {by} --until-decided plays that far without biasing the verdict."
    return "Use --until-decided to play on without biasing the verdict."


def settling_lines(saved: str | None, needs: Sequence[int], is_capped: bool) -> list[str]:
    """Return the command that extends a saved run whose undecided leads need these games, under a heading."""
    if not (saved and any(needs)):
        return []
    cap = ["--games", str(min(MAX_GAMES, _CAP_FACTOR * max(needs)))] if is_capped else []
    return ["To settle it:", shell_line(["cardsim", "resume", saved, "--until-decided", *cap])]
