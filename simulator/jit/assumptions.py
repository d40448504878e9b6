"""Checks of what this package assumes about the internals of Numba and llvmlite, which any release may change."""

import llvmlite
import numba

TESTED_VERSIONS = "Numba 0.66 to 0.68 and llvmlite 0.48 to 0.50"


class UnsupportedNumba(RuntimeError):
    """The installed Numba or llvmlite works otherwise than this package assumes."""


def require(holds: object, assumption: str) -> None:
    """Raise UnsupportedNumba, which quotes `assumption`, unless `holds` is true."""
    if not holds:
        raise UnsupportedNumba(
            f"cardsim assumes that {assumption}, which is not so in Numba {numba.__version__} with llvmlite "
            f"{llvmlite.__version__}. It was tested with {TESTED_VERSIONS}. Install those."
        )


def require_attributes(owner: object, *names: str) -> None:
    """Raise UnsupportedNumba unless a class or an object of Numba or llvmlite has each of these attributes."""
    for name in names:
        require(hasattr(owner, name), f"{getattr(owner, '__name__', type(owner).__name__)} has `{name}`")
