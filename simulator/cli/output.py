"""Calling the API for a command, and printing what it gives."""

import contextlib
import sys
from collections.abc import Mapping
from typing import Any

import simulator
from simulator.errors import GameBrokenOff
from simulator.inputs.text import safe_name
from simulator.reporting.documents import Json, Timing, as_builtins, opening, read_document
from simulator.reporting.screen import drawing_on
from simulator.reporting.tables import console_for
from simulator.storage.disk import to_json
from simulator.storage.folder import fresh_path


def call_api(command: str, subject: str, options: Mapping[str, Any]) -> None:
    """`options` are a command's own parameters, and `subject` names the one that comes first."""
    given = {name: value for name, value in options.items() if value is not False}
    first, as_json = given.pop(subject), given.pop("as_json", False)
    if "out" not in given:
        given.pop("no_save", None)
    elif given["out"] is None and not given.get("no_save"):
        given["out"] = fresh_path(f"{command}-{safe_name(first.replace('.toml', '').split('/')[-1])}")
    try:
        # What a strategy prints is no part of the result, but the table of `play` is.
        with drawing_on(sys.stderr if as_json else sys.stdout), contextlib.redirect_stdout(sys.stderr):
            document = getattr(simulator, command)(first, **given).document
    except GameBrokenOff as failure:
        if not as_json:
            show(failure.document)
        raise
    except KeyboardInterrupt as interruption:
        if hasattr(interruption, "best_so_far") and not as_json:
            print(interruption.best_so_far)
        raise
    if document["saved"]:
        print(f"Saved in {document['saved']}", file=sys.stderr)
    show(document, as_json)


def show(document: Json, as_json: bool = False) -> None:
    if as_json:
        sys.stdout.write(to_json(document))
    else:
        console = console_for()
        with console.capture() as capture:  # Rich would turn a closed pipe into a failure
            read_document(document).show(console)
        sys.stdout.write(capture.get())


def show_json_without_play(command: str, fields: Mapping[str, Any]) -> None:
    """The document of a command that plays no game."""
    show(opening(command) | {"timing": as_builtins(Timing()), "saved": None, **fields}, as_json=True)
