"""Playing many games: what to play, where to play it, and how to go on after an interruption.

A job (`jobs`) is cut into chunks of deals (`runner`), which the pools in `executors` play (`chunks`, `simulation`,
`driver`). `checkpoints` stores a job's progress, and `checking` compares users' compiled strategies with their Python.
"""
