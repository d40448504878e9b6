"""Search under hidden information, written once for every game: determinization, rollouts and tree search.

It lies below the games, and knows one only as a `StateMachine`.
"""
