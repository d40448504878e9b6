"""The differential check of users' compiled strategies, and the one fallback to plain Python."""
