"""How every command ends: failures become a message and an exit code, never a traceback."""

import codecs
import contextlib
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from typer.core import TyperCommand

from simulator.errors import BadInput, CardsimError
from simulator.execution.status import BestEffortStream


class Terminated(KeyboardInterrupt):
    """SIGTERM, which is treated as Ctrl-C is."""


def _interrupt(number: int, frame: FrameType | None) -> None:
    interruption = Terminated() if number == signal.SIGTERM else KeyboardInterrupt()
    if any(each.f_code.co_filename.startswith("<frozen importlib") for each, _ in traceback.walk_stack(frame)):
        # A library that is being imported may print the exception, or turn it into another.
        _exit_interrupted(interruption)
    raise interruption


def _replace_unencodable(error: Any) -> tuple[str | bytes, int]:
    """Encode a file's name in its own bytes, so that it can be pasted, and any other odd character as `?`."""
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.replace_errors(error)


codecs.register_error("cardsim", _replace_unencodable)


@contextlib.contextmanager
def ignoring_hangups() -> Iterator[None]:
    """Let the process play on and save its result after its terminal or its standard streams are closed."""
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, and the first file to be opened would take its number
            setattr(sys, name, Path(os.devnull).open("r+"))  # noqa: SIM115
    sys.stderr = BestEffortStream(sys.stderr)
    try:
        yield
    except OSError as error:
        _exit_for_os_error(error)


class CleanExitCommand(TyperCommand):
    """A command whose failures and interruptions end in a message and an exit code."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["words"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        earlier = {number: signal.signal(number, _interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(AttributeError):
                stream.reconfigure(errors="cardsim")  # type: ignore[union-attr]
        try:
            self._refuse_repeats(ctx.meta["words"])
            result = super().invoke(ctx)
            sys.stdout.flush()
        except CardsimError as error:
            _exit_with(f"Error: {error}", error, error.exit_code)
        except KeyboardInterrupt as interruption:
            _exit_interrupted(interruption)
        except OSError as error:
            _exit_for_os_error(error)
        except MemoryError as error:
            _exit_with("Error: There is not enough memory.", error, 1)
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)
        return result

    def _refuse_repeats(self, words: list[str]) -> None:
        """Raise BadInput if an option is given two values, of which the parser would silently keep the last."""
        spaced = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
        for option in self.params:
            if not option.multiple and not getattr(option, "is_flag", True):
                values = [value for name, value in zip(spaced, spaced[1:], strict=False) if name in option.opts]  # noqa: RUF007
                if len(set(values)) > 1:
                    raise BadInput(f"{option.opts[0]} is given twice, as {values[0]} and as {values[-1]}. Keep one.")


def _exit_interrupted(interruption: KeyboardInterrupt) -> NoReturn:
    _exit_with("Stopped.", interruption, 143 if isinstance(interruption, Terminated) else 130)


def _exit_for_os_error(error: OSError) -> NoReturn:
    if isinstance(error, BrokenPipeError):
        os._exit(0)  # results are printed last, so the work is done, and the reader has had enough
    _exit_with(f"Error: {error.strerror or error}: {error.filename or 'standard output'}.", error, 1)


def _exit_with(message: str, error: BaseException, code: int) -> NoReturn:
    print(message, *getattr(error, "__notes__", []), sep="\n", file=sys.stderr, flush=True)
    if isinstance(error, BadInput):
        sys.exit(code)
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(code)  # threads may still be in machine code, which a tidy exit would free under them
