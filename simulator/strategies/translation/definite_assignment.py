"""Definite assignment analysis. Numba reads an unassigned variable as 0, so this pass makes such a read raise."""

import ast

from simulator.strategies.syntax import expression, names_bound, statements


def guard_unassigned_reads(tree: ast.FunctionDef) -> None:
    """Give each variable that may be read before it is assigned a flag, and test that at each such read."""
    flow = _Analysis(_plainly_assigned(tree.body) - names_bound(tree.args) - _bound_otherwise(tree))
    flow.follow(tree.body, set())
    flagged = set(flow.unsafe_reads.values())

    class Guard(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node in flow.unsafe_reads and isinstance(node.ctx, ast.Load):
                return expression(f"{node.id} if _cardsim_check_assigned(_set_{node.id}) else {node.id}", node)
            return node

        def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
            return self.generic_visit(node) if node is tree else node

        def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
            name = flow.unsafe_reads.get(node.target)
            check = statements(f"_cardsim_check_assigned(_set_{name})", node) if name else []
            return [*check, self.generic_visit(node)]

        def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> list[ast.AST]:
            return [self.generic_visit(node), *flags(_assigned_by(node), node, True)]

        visit_AnnAssign = visit_Assign

        def visit_For(self, node: ast.For) -> ast.AST:
            self.generic_visit(node)
            node.body[:0] = flags(_assigned_by(node), node, True)
            return node

    def flags(names: set[str], at: ast.AST, value: bool) -> list[ast.stmt]:
        return statements("\n".join(f"_set_{name} = {value}" for name in sorted(names & flagged)), at)

    Guard().visit(tree)
    tree.body[:0] = flags(flagged, tree.body[0], False)


def _assigned_by(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Assign):
        return set().union(*map(names_bound, node.targets))
    if isinstance(node, ast.For) or (isinstance(node, ast.AnnAssign) and node.value):
        return names_bound(node.target)
    return set()


def _plainly_assigned(body: list[ast.stmt]) -> set[str]:
    names: set[str] = set()
    for node in body:
        if isinstance(node, ast.If | ast.For | ast.While):
            names |= _plainly_assigned(node.body) | _plainly_assigned(node.orelse)
        names |= _assigned_by(node)
    return names


def _bound_otherwise(tree: ast.FunctionDef) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.NamedExpr | ast.With | ast.Try | ast.Match):
            names |= names_bound(node)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            names |= set(node.names)
        elif isinstance(node, ast.FunctionDef):
            names.add(node.name)
    return names


class _Analysis:
    """Finds the reads of `names` that some path reaches before any assignment."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self.unsafe_reads: dict[ast.AST, str] = {}

    def follow(self, body: list[ast.stmt], assigned: set[str]) -> set[str]:
        """Note the unsafe reads in `body`, and return the names that are definitely assigned after it."""
        for node in body:
            if isinstance(node, ast.If):
                self._read(node.test, assigned)
                assigned = self.follow(node.body, assigned) & self.follow(node.orelse, assigned)
            elif isinstance(node, ast.For | ast.While):
                self._read(node.iter if isinstance(node, ast.For) else node.test, assigned)
                self.follow(node.body, assigned | _assigned_by(node))
                self.follow(node.orelse, assigned)
            elif not isinstance(node, ast.FunctionDef):
                self._read(node, assigned)
                leaves = isinstance(node, ast.Return | ast.Raise | ast.Break | ast.Continue)
                assigned = self._names if leaves else assigned | _assigned_by(node)
        return assigned

    def _read(self, node: ast.AST, assigned: set[str]) -> None:
        if isinstance(node, ast.Lambda) or hasattr(node, "generators"):
            assigned = assigned | names_bound(node)
        read = node.target if isinstance(node, ast.AugAssign) else node
        is_read = isinstance(read, ast.Name) and (read is not node or isinstance(read.ctx, ast.Load))
        if isinstance(read, ast.Name) and is_read and read.id in self._names - assigned:
            self.unsafe_reads[read] = read.id
        for child in ast.iter_child_nodes(node):
            self._read(child, assigned)
