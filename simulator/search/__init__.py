"""Judging moves by imagined games, from what the player could know."""
