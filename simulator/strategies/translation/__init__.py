"""The translation of a strategy into machine code."""
