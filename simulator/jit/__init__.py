"""Extensions of Numba: inlined functions, primitives, structs, calls through an address, and cached machine code.

This is the only package that knows the internals of Numba and LLVM. Others may use Numba's public `types`.
"""
