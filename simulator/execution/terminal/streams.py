"""The standard streams, which may belong to a notebook, or be closed at any moment."""

from typing import Any, TextIO


def is_notebook(stream: object) -> bool:
    """Return whether a stream is a Jupyter kernel's."""
    return type(stream).__module__.startswith("ipykernel.")


class BestEffortStream:
    """A text stream that drops what it cannot write, as when its pipe or its terminal has gone."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        """Write the text if that is possible, and return its length."""
        self._attempt("write", text)
        return len(text)

    def flush(self) -> None:
        """Flush the stream if that is possible."""
        self._attempt("flush")

    def isatty(self) -> bool:
        """Return whether the stream is a terminal that is still open."""
        return bool(self._attempt("isatty"))

    def _attempt(self, method: str, *arguments: str) -> Any:
        try:
            return self._stream and getattr(self._stream, method)(*arguments)
        except (OSError, ValueError):
            return None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
