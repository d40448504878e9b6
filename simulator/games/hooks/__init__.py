"""Rules of the user's own: Python files whose functions an engine calls at its hooks.

declaration.py, tables.py  what a game supplies: its hooks, and the table that they read and act on
rule_file.py, option.py    one file, loaded and checked; the option `custom`, which names a table's files
mistakes.py                the mistakes that a file's text shows
user_rules.py              the base class that rule files share with a game in one file
custom_rules.py            a table's files together, in a state and in plain Python
machine_code.py            the same compiled, with the answers that `tabulation.py` works out beforehand
"""
