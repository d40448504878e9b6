"""Mistakes in a rule file that its text shows. Most would raise no error, and only leave the rule without effect."""

import ast
import difflib
from collections.abc import Iterator

from simulator.errors import BadInput
from simulator.games.hooks.declaration import Hook, Hooks
from simulator.strategies.syntax import names_bound, names_in, source_line

_MISSPELT = 0.75  # how like a hook's name that of an unused function must be, to be taken for it
_RANK_NAMES = ("rank", "top")  # among a hook's arguments, and among a table's members


def refuse_mistakes(hooks: Hooks, name: str, text: str) -> None:
    """Raise BadInput, with its line and the right form, for the first mistake in the rule file of this name."""
    tree, by_name = ast.parse(text), {hook.name: hook for hook in hooks.points}
    for function in (each for each in tree.body if isinstance(each, ast.FunctionDef)):
        hook = by_name.get(function.name)
        for node, fault, remedy in _in_hook(hooks, hook, function) if hook else _as_a_hook(hooks, tree, function):
            raise BadInput(f"{fault}\n{source_line(name, node.lineno)}\n{remedy}")


def forms_of(hooks: Hooks) -> str:
    """Return the first line of each hook's function, each on a new line."""
    return "".join(f"\n  {hook.form}" for hook in hooks.points)


_Mistake = tuple[ast.stmt | ast.expr, str, str]  # where it is, what is wrong, and what to do


def _as_a_hook(hooks: Hooks, tree: ast.Module, function: ast.FunctionDef) -> Iterator[_Mistake]:
    """Yield a mistake if the function looks like a hook, but nothing would ever call it."""
    if function.name.startswith("_") or function.name in names_in(tree):
        return
    forms = {hook.name: hook.form for hook in hooks.points}
    nearest = difflib.get_close_matches(function.name.lower(), forms, n=1, cutoff=_MISSPELT)
    if nearest or [argument.arg for argument in function.args.args[:1]] == ["table"]:
        remedy = f"Did you mean this?\n  {forms[nearest[0]]}" if nearest else f"The hooks are:{forms_of(hooks)}"
        fault = f"{function.name} is no hook of {hooks.game}, and nothing calls it."
        yield function, fault, f"{remedy}\nA helper's name may start with _."


def _in_hook(hooks: Hooks, hook: Hook, function: ast.FunctionDef) -> Iterator[_Mistake]:
    """Yield the mistakes in the body of a hook's function."""
    rebound = set().union(*map(names_bound, function.body))
    given = zip(["table", *hook.arguments], function.args.args, strict=False)
    meanings = {argument.arg: meaning for meaning, argument in given if argument.arg not in rebound}

    def member(node: ast.expr) -> str | None:
        match node:
            case ast.Attribute(ast.Name(name), attribute) if meanings.get(name) == "table":
                return attribute
        return None

    def is_rank(node: ast.expr) -> bool:
        return (meanings.get(node.id) if isinstance(node, ast.Name) else member(node)) in _RANK_NAMES

    for node in ast.walk(function):
        match node:
            case ast.Attribute() if (name := member(node)) and not hasattr(hook.table, name):
                if others := [each.name for each in hooks.points if hasattr(each.table, name)]:
                    yield node, f"{hook.name} cannot use table.{name}.", f"Use it in {' or '.join(others)}."
            case ast.Expr(value) if (name := member(value)) in hooks.actions:
                yield node, f"table.{name} is not called, so it does nothing.", f"Write table.{name}(...)."
            case ast.Compare(left, _, [right]) if (is_rank(left) and _is_text(right)) or (
                is_rank(right) and _is_text(left)
            ):
                remedy = f"Write 9 or Rank.JACK, after: from simulator.games.{hooks.game} import Rank"
                yield node, "A rank is a number, so it never equals a text.", remedy


def _is_text(node: ast.expr) -> bool:
    """Return whether an expression is a literal text, or a literal collection with one in it."""
    items = node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]
    return any(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in items)
