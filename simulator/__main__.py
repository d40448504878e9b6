"""The cardsim command, and `python -m simulator`."""

import os
import signal


def _stop_at_once(number: int, frame: object) -> None:
    os._exit(128 + number)


def main() -> None:
    """Before a command starts and after it ends, Ctrl-C has nothing to save."""
    signal.signal(signal.SIGINT, _stop_at_once)
    from simulator import cli
    from simulator.cli.exits import outliving_the_terminal

    with outliving_the_terminal():
        cli.main()


if __name__ == "__main__":
    main()
