"""The command `find`."""

from typing import Annotated

from simulator.cli import options
from simulator.cli.commands import command
from simulator.cli.output import call_api


@command(place=180)
def find(
    folder: options.Folder = None,
    longest: Annotated[str | None, options.text("--longest", "N", "The N longest finished games.")] = None,
    shortest: Annotated[str | None, options.text("--shortest", "N", "The N shortest.")] = None,
    unfinished: Annotated[str | None, options.text("--unfinished", "N", "The first N that never finished.")] = None,
    lost_by: Annotated[str | None, options.text("--lost-by", "LABEL", "The first that this strategy lost.")] = None,
    limit: Annotated[str | None, options.text("--limit", "N", "How many, with --lost-by. Default: 10.")] = None,
    cell: Annotated[str | None, options.text("--cell", "N", "Search only this cell of a sweep.")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    chunk_size: options.ChunkSize = None,
    strict: options.Strict = False,
    no_save: options.NeverSaves = False,
    as_json: options.Json = False,
) -> None:
    """Which games were the longest, or lost?

    Plays a stored run's games again, so it needs no --keep-games. Each game found comes with its replay command.

    \b
    Example:
      cardsim find --longest 5
    """
    call_api("find", "folder", locals())
