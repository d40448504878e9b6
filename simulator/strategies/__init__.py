"""Users' Python: how a strategy is declared, loaded, identified and run.

strategy.py, decorator.py, bots.py  what a strategy is, and how functions and classes become one
loading.py, pickling.py             how it comes from a file, and goes to another process
capture.py, digests.py              all that it refers to, and the digests that identify that
syntax.py, inspection.py            its syntax trees, and what they show before it runs
plain_python.py, translation/       the two ways to run it: called back by an engine, or compiled
"""
