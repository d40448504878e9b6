"""The translation of users' Python into machine code that means the same, or else a reason why there is none.

`driver.py` is the entry, and `front_end.py` applies the passes, in this order:

    ../capture.py           copy the function with all the helpers and constants that it refers to
    definite_assignment.py  make a read of an unassigned variable raise
    evaluation_order.py     refuse code whose side effects desugaring would reorder
    setters.py              turn the setting of a hook's `table.next_seat` into a call
    desugaring.py           turn comprehensions and `min(key=...)` into loops, with `strict_desugaring.py`
    constants.py            turn global lists, dicts, sets and dataclasses into read-only values
    (Numba)                 infer machine types; `jit/typed_ir.py` records the typed instructions
    inference/              infer each value's class in Python, and check each instruction against `allowlist.py`
    guards.py               add run-time guards while Numba lowers the code; if inference asks for more, it runs again

`runtime.py` and `numerics.py` hold what the generated code calls. `diagnostics.py` words each failure for the user.
"""
