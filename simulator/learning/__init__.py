"""A small network that scores moves: its features, its weights, its file, and its training by self-play."""
