"""Small functions, compiled as a strategy's are, to be compared with their own Python."""

import importlib.util
import itertools
import math
import warnings
from pathlib import Path

import numba
import numpy as np

from simulator.strategies.translation.front_end import FrontEnd, Passes

STOPPED = "stopped"
_numbers = itertools.count()


def load(source):
    """The function `f` of a new module with this source."""
    path = Path(f"program{next(_numbers)}.py").absolute()
    path.write_text(f"import math\nimport numpy as np\nfrom dataclasses import dataclass\n{source}\n")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.f


def compile_exactly(function, *example):
    """The function in machine code, for arguments like these. Raises NotAllowed."""
    nb_types = tuple(map(numba.typeof, example))
    copy = FrontEnd(Passes()).translate(function, f"program{next(_numbers)}")(nb_types)
    return numba.njit(lambda *given: copy(*given))


def outcome(function, *given):
    """Its result as an exact number, or STOPPED."""
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(*given)
    except Exception:
        return STOPPED
    if isinstance(result, complex | np.complexfloating):
        return "complex"
    result = result.item() if isinstance(result, np.generic) else result
    return "nan" if isinstance(result, float) and math.isnan(result) else result
