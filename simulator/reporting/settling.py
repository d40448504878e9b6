"""The command that settles what a finding leaves undecided.

It is always --until-decided. Adding a number of games, and then more until a verdict appears, finds false ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from simulator.inputs.text import MAX_GAMES, shell_line
from simulator.reporting.documents import GameDocument

_CAP_FACTOR = 10  # a run that reached its cap is offered this many times the games that it seems to need


def how_to_settle(by: str, judged_by: str) -> str:
    """Return the sentence that follows a finding's number of games, for a lead in the rate `by`."""
    options = "--until-decided" if by == judged_by else f"--by {by} --until-decided"
    return f"Use {options} to play on without biasing the verdict."


def settling_lines(document: GameDocument, needs: Iterable[tuple[str, int]], is_capped: bool) -> Iterator[str]:
    """Yield the commands that settle a document's undecided leads. A need is a rate, and the games that it asks for."""
    for by, games in dict(sorted(needs)).items():
        cap = {"games": min(MAX_GAMES, _CAP_FACTOR * games)} if is_capped else {}
        if document.saved and by == document.setup.get("by", "win"):
            words = ["cardsim", "resume", document.saved, "--until-decided"]
            command = shell_line([*words, *(["--games", str(cap["games"])] if cap else [])])
        else:
            kept = {key: value for key, value in document.setup.items() if key not in ("games", "precision", "by")}
            goal = ({"by": by} if by == "loss" else {}) | cap | {"until_decided": True}
            command = replace(document, setup=kept | goal).command_line()
        yield f"To settle the {by} rate:"
        yield f"  {command}"
