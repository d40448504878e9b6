"""The check that desugaring will not change the order of side effects, as by making a list of a generator."""

import ast
import dis
import inspect
import math
from collections.abc import Iterable
from types import CodeType

from simulator.strategies.capture import Capture
from simulator.strategies.strategy import Strategy
from simulator.strategies.syntax import Scope, names_bound, names_in, root_of
from simulator.strategies.translation.diagnostics import TRY_CATCHES_GUARDS, NotAllowed

_MUTATING_METHODS = {
    *("random", "random_below", "random_member", "apply", "play_on", "append", "extend", "insert", "pop", "remove"),
    *("add", "discard", "update", "clear", "sort", "reverse", "setdefault", "fill"),
}
_MUTATING_OPCODES = {"STORE_ATTR", "STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"}
_LAZY = "a generator works out its items only when they are asked for", "Make it a list, as in [... for ...]"
_OUT_OF_TURN = "an argument draws or changes something out of turn", "Work it out on a line before"


def check_evaluation_order(scope: Scope, tree: ast.FunctionDef) -> None:
    """Raise NotAllowed where the desugared function would evaluate something at another time than Python does."""
    checker = _Checker(scope, tree)
    for node in ast.walk(tree):
        checker.check(node)


class SideEffects:
    """Tells which parts of a function may draw a random number or change something."""

    def __init__(self, scope: Scope, tree: ast.FunctionDef) -> None:
        self._scope, self._tree, self._mutating = scope, tree, _MUTATING_METHODS | scope.actions
        self._inner: dict[str, ast.AST] = {n.name: n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
                self._inner |= dict.fromkeys(names_bound(node.targets[0]), node.value)

    def occur_in(self, nodes: Iterable[ast.AST]) -> bool:
        """Return whether evaluating these nodes may have a side effect."""
        for node in self._reached(nodes):
            callee = self._scope.resolve(node)
            callee = callee.main if isinstance(callee, Strategy) else callee
            if self._is_mutation(node) or isinstance(node, ast.Nonlocal):
                return True
            if inspect.isfunction(callee) and any(self._may_mutate(f.__code__) for f in Capture(callee).functions):
                return True
        return False

    def _is_mutation(self, node: ast.AST) -> bool:
        is_store = isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load)
        return is_store or getattr(node, "attr", "") in self._mutating

    def _may_mutate(self, code: CodeType) -> bool:
        opnames = {each.opname for each in dis.get_instructions(code)}
        is_direct = bool(self._mutating & set(code.co_names) or _MUTATING_OPCODES & opnames)
        return is_direct or any(map(self._may_mutate, filter(inspect.iscode, code.co_consts)))

    def _reached(self, nodes: Iterable[ast.AST]) -> list[ast.AST]:
        """Return all nodes within these, and within the inner functions that they name."""
        reached, inner = [each for node in nodes for each in ast.walk(node)], dict(self._inner)
        for node in reached:
            if definition := inner.pop(getattr(node, "id", ""), None):
                reached.extend(ast.walk(definition))
        return reached


class _Checker(SideEffects):
    def check(self, node: ast.AST) -> None:
        if isinstance(node, ast.Try | ast.TryStar):
            self._refuse(node, *TRY_CATCHES_GUARDS)
        if hasattr(node, "generators"):
            assigned = {each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)}
            if set(_reads(self._tree, assigned)) - set(ast.walk(node)):
                self._refuse(node, "a name from := is read outside its comprehension", "Write a loop")
        if isinstance(node, ast.Call) and self._has_argument_out_of_turn(node):
            self._refuse(node, *_OUT_OF_TURN)
        for child in ast.iter_child_nodes(node):
            if self._is_lazy(child) and not self._is_used_at_once(child, node):
                self._refuse(child, *_LAZY)

    def _has_argument_out_of_turn(self, call: ast.Call) -> bool:
        """Return whether an argument has a side effect that a loop would have later, more often, or not at all."""
        calls, keywords = self._scope.calls, {each.arg: each.value for each in call.keywords}
        if not (calls(call, min, max, sorted, sum, next, map, filter) or getattr(call.func, "attr", "") == "sort"):
            return False
        moved = [keywords[name] for name in ("default", "start", "reverse") if name in keywords]
        moved += call.args[1:] if calls(call, sum, next) else []
        key = call.args[0] if calls(call, map, filter) and call.args else keywords.get("key")
        if key and not isinstance(key, ast.Lambda | ast.Name):  # it is evaluated again for each item
            moved += [each for each in ast.walk(key) if isinstance(each, ast.Call)]
        interleaves = calls(call, sorted) and key and self.occur_in([key]) and any(map(self._is_lazy, call.args))
        return self.occur_in(moved) or bool(interleaves and self.occur_in(call.args))

    def _is_lazy(self, node: ast.AST) -> bool:
        """Return whether Python makes an iterator where the desugared code makes a list."""
        return self._scope.calls(node, map, filter, reversed) or isinstance(node, ast.GeneratorExp)

    def _is_used_at_once(self, lazy: ast.AST, user: ast.AST) -> bool:
        """Return whether nothing can tell the iterator from a list: it is run through once, and nothing intervenes."""
        if isinstance(user, ast.Call):
            return self._is_consumed_by(lazy, user)
        if isinstance(user, ast.For):
            return not self._is_disturbed_by(lazy, user.body)
        if isinstance(user, ast.Assign) and len(user.targets) == 1:
            return isinstance(user.targets[0], ast.Tuple) or self._is_used_next(lazy, user)
        return isinstance(user, ast.comprehension | ast.Compare) and not self.occur_in([lazy])

    def _is_consumed_by(self, lazy: ast.AST, call: ast.Call) -> bool:
        calls, is_generator = self._scope.calls, isinstance(lazy, ast.GeneratorExp)
        if calls(call, zip, enumerate, map, filter):
            outer = next(each for each in ast.walk(self._tree) if call in ast.iter_child_nodes(each))
            return not self.occur_in([call]) and self._is_used_at_once(call, outer)
        if calls(call, any, all, next):  # these may stop early
            return is_generator or not self.occur_in([lazy])
        extends = getattr(call.func, "attr", "") in ("extend", "update") and not self._reads_any(lazy, [call.func])
        interleaves = not is_generator and self.occur_in(call.keywords) and self.occur_in([lazy])
        return (extends or calls(call, min, max, sum, sorted, list, tuple, set, math.prod)) and not interleaves

    def _is_disturbed_by(self, lazy: ast.AST, body: list[ast.stmt]) -> bool:
        """Return whether the body of a loop over the iterator may change the items that are still to come."""
        nodes = [each for statement in body for each in ast.walk(statement)]
        if self._reads_any(lazy, [each.value for each in nodes if self._is_mutation(each)]):  # type: ignore[attr-defined]
            return True
        calls_mutator = self.occur_in(each for each in nodes if isinstance(each, ast.Name))
        if isinstance(lazy, ast.Call) and self._scope.calls(lazy, reversed):
            return calls_mutator and any(map(root_of, lazy.args))  # no helper can reach a list that was just made
        assigned = set().union(*map(names_bound, body))
        return calls_mutator or self.occur_in([lazy]) or bool(self._read_by(lazy) & assigned)

    def _read_by(self, lazy: ast.AST) -> set[str]:
        """Return the outer variables that the iterator reads, itself or through inner functions."""
        reached = {getattr(node, "id", "") for node in self._reached([lazy])}
        parts = [lazy, *(definition for name, definition in self._inner.items() if name in reached)]
        return set().union(*(names_in(part) - names_bound(part) for part in parts))

    def _reads_any(self, lazy: ast.AST, objects: list[ast.expr]) -> bool:
        """Return whether the iterator may read one of these objects, by its name or through an alias."""
        aliases = [names_bound(self._tree.args)]  # a caller may pass one object, or a part of it, twice
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                roots = {root for each in getattr(node.value, "elts", [node.value]) if (root := root_of(each))}
                aliases.append(names_bound(node) | roots if roots else set())
        names = set().union(*({root} if (root := root_of(each)) else names_in(each) for each in objects))
        for _ in aliases:
            names = names.union(*(group for group in aliases if group & names))
        return bool(names & self._read_by(lazy))

    def _is_used_next(self, lazy: ast.AST, assignment: ast.Assign) -> bool:
        """Return whether the variable that gets the iterator is read only once, by a call in the next statement."""
        reads = _reads(self._tree, names_bound(assignment.targets[0]))
        bodies = (getattr(each, part, None) for each in ast.walk(self._tree) for part in ("body", "orelse"))
        body = next((each for each in bodies if isinstance(each, list) and assignment in each), [assignment])
        following = body[body.index(assignment) + 1 :][:1]
        if len(reads) != 1 or not following or not isinstance(following[0], ast.Assign | ast.Return):
            return False
        calls = [each for each in ast.walk(following[0]) if isinstance(each, ast.Call) and reads[0] in each.args]
        repeats = any(hasattr(each, "generators") and reads[0] in ast.walk(each) for each in ast.walk(following[0]))
        is_quiet = not repeats and not self.occur_in([lazy, following[0]])
        return bool(calls) and is_quiet and self._is_consumed_by(lazy, calls[0])

    def _refuse(self, node: ast.AST, cause: str, advice: str) -> None:
        raise NotAllowed(cause, advice, self._scope.file, node.lineno)  # type: ignore[attr-defined]


def _reads(tree: ast.AST, names: set[str]) -> list[ast.Name]:
    found = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names)
    return [node for node in found if isinstance(node.ctx, ast.Load)]
