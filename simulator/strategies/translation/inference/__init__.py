"""Type inference and the check against the allowlist.

`data_flow.py` propagates the types of `python_types.py` to a fixed point. For each `Operation` it applies a rule from
`rules.py`, `number_rules.py` or `array_rules.py`, which gives the result's types, asks for guards, or refuses.
"""
