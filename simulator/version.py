"""The release, and the format of what it stores."""

__version__ = "1.1.0"

FORMAT = 1
