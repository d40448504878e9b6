"""Names that versions 1.0 and 1.1 gave a meaning to."""

from ctypes import Structure
from typing import ClassVar

# A plug-in game of version 1.1 named no expert. Its strategy of this name, if it had one, served as that.
IMPLIED_EXPERT = "master"

# The strategies of version 1.1 that play by a bundled network. Its results did not record which network that was.
BUNDLED_PLAYERS = ("master", "planner")

# The release as which a plug-in's own code is compiled: its strategies, and the policy that its networks play by.
PLUG_IN_RELEASE = "1.1"


class StateAsTable:
    """A base class whose subclasses have their state's class both as `state` and as `table`, its name in 1.0."""

    state: ClassVar[type[Structure]]
    table: ClassVar[type[Structure]]

    def __init_subclass__(cls) -> None:
        if record := vars(cls).get("state") or vars(cls).get("table"):
            cls.state = cls.table = record
