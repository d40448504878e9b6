"""Small neural networks that score moves: their inputs, their integer arithmetic and their files."""
