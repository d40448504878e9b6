"""Search under hidden information, written once for every game: determinization, rollouts, comparison of moves.

It lies below the games, and knows one only as a `StateMachine`.
"""
