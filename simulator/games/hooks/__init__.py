"""Rules of the user's own: Python files whose functions an engine calls at its hooks.

declaration.py, tables.py  what a game supplies: its hooks, and the table that they read and act on
rule_file.py, option.py    one file, loaded and checked; the option `custom`, which names a table's files
custom_rules.py            a table's files together, in a state and in plain Python
machine_code.py            the same compiled, with the answers that `tabulation.py` works out beforehand
"""
