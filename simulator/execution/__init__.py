"""Playing many games: what to play, where to play it, and how to go on after an interruption.

An executor (`executors`) has `runner` cut a job (`jobs`) into chunks of deals. The workers of `pools` or of a `cluster`
play those (`simulation`, `driver`). `checkpoints` stores a job's progress, `status` shows it, and `checking` compares
users' compiled strategies with their Python.
"""
