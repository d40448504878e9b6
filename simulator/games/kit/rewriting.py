"""A game's methods as plain functions, which the front end for users' Python can translate.

`self.fits(card)` becomes a call of a function, and `self.trump = suit` a store into the state's counters.
"""

import ast
import inspect
import types
from collections.abc import Callable
from typing import Any

from simulator.games.kit.card_game import Declarations
from simulator.games.kit.declarations import Counter, Zone
from simulator.games.kit.fusion import NO_MOVES, fuse_move_lists, tested_calls
from simulator.strategies.syntax import Scope, expression, function_of, names_bound, tree_of


class Rewriter:
    """Rewrites the methods of one game, each once. `no_moves` is the empty set of its moves."""

    def __init__(self, game: Declarations, no_moves: Any) -> None:
        self._game, self._no_moves = game, no_moves
        self._functions: dict[tuple[Any, bool], Callable[..., Any]] = {}

    def function_for(self, method: Any, gives_moves: bool = False) -> Callable[..., Any]:
        """Return a method as a function. If it `gives_moves`, it returns a set of them in place of a list.

        Once a method is known to give moves, a mere test of its result in another one takes that set too.
        A method whose source is lost is returned as it is, and compiles only if it needs no rewriting.
        """
        if (method, gives_moves) in self._functions:
            return self._functions[method, gives_moves]
        tree = tree_of(method.__code__)
        if tree is None or not tree.args.args:
            return method
        scope = Scope(method, tree)
        members = _Members(self._game, tree, scope.resolve(ast.Name("__class__")))
        members.generic_visit(tree)
        for call in tested_calls(tree, scope):
            if (members.called.get(getattr(call.func, "id", ""), (None,))[0], True) in self._functions:
                members.giving_moves(call)
        if gives_moves:
            fuse_move_lists(tree, scope, members.giving_moves)
        namespace = method.__globals__ | members.constants | {NO_MOVES: self._no_moves}
        function = self._functions[method, gives_moves] = function_of(tree, method, namespace)
        namespace |= {name: self.function_for(*called) for name, called in members.called.items()}
        return function


class _Members(ast.NodeTransformer):
    """Rewrites each use of a member of `self` that the compiled table lacks.

    Attributes:
        constants: The values of the new global names that stand for constants and static methods.
        called: For each other new name, its method and whether that is to give a set of moves.
    """

    def __init__(self, game: Declarations, tree: ast.FunctionDef, owner: type | None) -> None:
        self._game, self._owner = game, owner
        name = tree.args.args[0].arg
        self._self = None if any(name in names_bound(each) for each in tree.body) else name
        self.constants: dict[str, Any] = {}
        self.called: dict[str, tuple[Any, bool]] = {}

    def _member(self, node: ast.expr) -> Any:
        """Return what the class has for `self.NAME` or `super().NAME`, unless the table has it or nothing does."""
        match node:
            case ast.Attribute(ast.Name(name), attribute) if name == self._self:
                member = self._game.members.get(attribute)
                is_tables = isinstance(member, Zone | Counter) or attribute in ("players", "decks", *self._game.rules)
                return None if is_tables else member
            case ast.Attribute(ast.Call(ast.Name("super"), []), attribute) if self._self and self._owner:
                bases = self._game.cls.__mro__
                return next(
                    (vars(b)[attribute] for b in bases[bases.index(self._owner) + 1 :] if attribute in vars(b)), None
                )
        return None

    def _name_for(self, method: Any, at: ast.AST) -> ast.expr:
        name = f"_cardsim_method{len(self.called)}"
        self.called[name] = method, False
        return expression(name, at)

    def giving_moves(self, call: ast.Call) -> ast.Call | None:
        """Return a rewritten call of one of the game's methods so that it gives a set of moves, or else None."""
        if (name := getattr(call.func, "id", "")) not in self.called:
            return None
        self.called[name] = self.called[name][0], True
        return call

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not inspect.isfunction(method := self._member(node.func)):
            return self.generic_visit(node)
        node.func, node.args = self._name_for(method, node), [expression(str(self._self), node), *node.args]
        return self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        member, cell = self._member(node), self._game.layout.assignable.get(node.attr)
        if isinstance(node.ctx, ast.Store) and cell is not None and getattr(node.value, "id", "") == self._self:
            counters = expression(f"{self._self}._counters", node)
            return ast.copy_location(ast.Subscript(counters, ast.Constant(cell), ast.Store()), node)
        if member is None or not isinstance(node.ctx, ast.Load):
            return self.generic_visit(node)
        if isinstance(member, property) and inspect.isfunction(member.fget):
            return expression(f"METHOD({self._self})", node, METHOD=self._name_for(member.fget, node))
        if isinstance(member, types.FunctionType):  # as in `key=self.strength`
            count = member.__code__.co_argcount - len(member.__defaults__ or ())
            names = ", ".join(f"_argument{place}" for place in range(1, count))
            return expression(
                f"lambda {names}: METHOD({self._self}, {names})", node, METHOD=self._name_for(member, node)
            )
        if hasattr(member, "__get__") and not isinstance(member, staticmethod):
            return node
        name = f"_cardsim_constant{len(self.constants)}"
        self.constants[name] = member.__func__ if isinstance(member, staticmethod) else member
        return expression(name, node)
