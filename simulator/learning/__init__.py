"""Training a network to play any game that supplies features."""
