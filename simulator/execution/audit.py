"""Whether a restored standing can have come from its job. A checkpoint of version 1.0 has no other check."""

from fractions import Fraction

from simulator.execution.driver import BALANCED
from simulator.execution.jobs import Job, JobProgress
from simulator.statistics.tally import Tally


def check_standing(job: Job, job_progress: JobProgress) -> None:
    """Raise ValueError unless the counts agree with each other, and with the job."""
    lineup, tally = job.lineup, job_progress.tally
    players, entrants = lineup.config.players, len(lineup.entrants)
    games, finished = job_progress.deals * lineup.games_per_deal, tally["lengths"].total()
    is_last = job_progress.deals == job.deals
    endings = ("decided", "precision", "cap" if is_last else None) if job.stop else ("games" if is_last else None,)
    if not 0 <= job_progress.deals <= job.deals or job_progress.stopped not in endings:
        raise ValueError(f"a table's {job_progress.deals:,} deals do not fit the {job.deals:,} of the set-up")
    if tally["games"].total() != games:
        raise ValueError(f"a tally holds {tally['games'].total():,} games where there should be {games:,}")
    if tally["seats_played"].total() != games * players:
        raise ValueError(f"a tally is not that of {players} players")
    by_entrant = (key[0] for name in ("seats_played", "scores", "wins", "losses") for key in tally[name])
    if not all(0 <= entrant < entrants for entrant in by_entrant):
        raise ValueError(f"a tally is not that of {entrants} strategies")
    decided = _games_in(tally, "wins")
    sums = ["own", "crossed", *["deal_lengths"] * bool(finished)] if games and lineup.seating == BALANCED else []
    if not (
        finished <= decided <= games
        and decided == _games_in(tally, "losses") == _games_in(tally, "seat_wins")
        and tally["scores"].total() == finished * players
        and all(tally[name] for name in sums)
    ):
        raise ValueError("a tally's counts do not add up")


def is_outdated(job: Job, job_progress: JobProgress) -> bool:
    """Whether a tally of version 1.0 lacks something that a result now needs.

    It has no losses by seat, which a comparison does not show, and no winner or loser of any unfinished game.
    """
    lineup, tally = job.lineup, job_progress.tally
    if lineup.seating != BALANCED and tally["losses"] and not tally["seat_losses"]:
        return True
    return lineup.game.losses_matter(lineup.config) and _games_in(tally, "losses") < tally["games"].total()


def _games_in(tally: Tally, name: str) -> Fraction:
    """Each of those who tie in a game has a share of it."""
    return sum((Fraction(count, tied) for (_, tied), count in tally[name].items()), Fraction())
