"""Extensions of Numba: inlined functions, primitives, structs, calls through an address, and cached machine code."""
