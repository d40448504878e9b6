"""Games that Python steps, one decision at a time."""
