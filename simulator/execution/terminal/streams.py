"""The standard streams, which may be a notebook's, or be lost at any moment without harm."""

from typing import Any, TextIO


def is_notebook(stream: object) -> bool:
    """Return whether a stream is a Jupyter kernel's."""
    return type(stream).__module__.startswith("ipykernel.")


class Dispensable:
    """A text stream that drops what it cannot write, as when its pipe or its terminal has gone."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._attempt("write", text)
        return len(text)

    def flush(self) -> None:
        self._attempt("flush")

    def isatty(self) -> bool:
        return bool(self._attempt("isatty"))

    def _attempt(self, method: str, *arguments: str) -> Any:
        try:
            return self._stream and getattr(self._stream, method)(*arguments)
        except (OSError, ValueError):
            return None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
