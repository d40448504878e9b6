"""Names that version 1.1 gave a meaning to."""

# A plug-in game of version 1.1 named no expert. Its strategy of this name, if it had one, served as that.
IMPLIED_EXPERT = "master"

# The strategies of version 1.1 that play by a bundled network. Its results did not record which network that was.
BUNDLED_PLAYERS = ("master", "planner")

# The release as which a plug-in's own code is compiled: its strategies, and the policy that its networks play by.
PLUG_IN_RELEASE = "1.1"
