"""Strategies: declaring them, loading their files, and turning their Python into code that a game can call."""
