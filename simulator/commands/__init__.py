"""A folder or a module for each command, and `common` for what they share.

A command's `__init__.py` has its function and its result's class, and `options.py` declares its options. Both are
imported for `--help`, so they leave Numba to `experiment.py`, and matplotlib to `plots.py`.
"""

import pkgutil

COMMAND_NAMES = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "common"]
