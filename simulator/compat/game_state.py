"""Version 1.0 called a game's state its `table`."""

from ctypes import Structure
from typing import ClassVar


class StateAsTable:
    """A base class whose subclasses may give their state's class under either name, and have it under both."""

    state: ClassVar[type[Structure]]
    table: ClassVar[type[Structure]]

    def __init_subclass__(cls) -> None:
        if record := vars(cls).get("state") or vars(cls).get("table"):
            cls.state = cls.table = record
