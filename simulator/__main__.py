"""The cardsim command, and `python -m simulator`."""

import gc
import os
import signal


def _stop_at_once(number: int, frame: object) -> None:
    os._exit(128 + number)


def main() -> None:
    """Run the command line."""
    signal.signal(signal.SIGINT, _stop_at_once)  # outside a command there is nothing to save
    gc.set_threshold(600_000)  # importing and compiling make about so many objects, and little garbage
    gc.callbacks.append(lambda phase, info: gc.set_threshold(50_000))  # only the first collection waits so long
    from simulator import cli
    from simulator.exits import ignoring_hangups

    try:
        with ignoring_hangups():
            cli.main()
    finally:
        gc.freeze()  # or Python would spend a fifth of a short command on collecting it all at exit


if __name__ == "__main__":
    main()
