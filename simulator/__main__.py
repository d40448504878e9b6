"""The cardsim command, and `python -m simulator`."""

import gc
import os
import signal


def _stop_at_once(number: int, frame: object) -> None:
    os._exit(128 + number)


def main() -> None:
    """Before a command starts and after it ends, Ctrl-C has nothing to save."""
    signal.signal(signal.SIGINT, _stop_at_once)
    gc.set_threshold(50_000)  # importing Numba makes many objects and little garbage
    from simulator import cli
    from simulator.exits import outliving_the_terminal

    try:
        with outliving_the_terminal():
            cli.main()
    finally:
        gc.freeze()  # or Python would spend a fifth of a short command on collecting it all at exit


if __name__ == "__main__":
    main()
