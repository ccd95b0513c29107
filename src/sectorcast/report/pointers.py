"""The package's functions that a notebook's cell calls, found by reading the source and running none of it."""

import ast
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PLUMBING = tuple(f"sectorcast/{name}" for name in ("base/", "report/show", "report/session", "report/formatting"))


class Pointer(NamedTuple):
    called: str  # as the cell spells it
    file: str
    summary: str


def pointers(code: str, imported: dict[str, str]) -> list[Pointer]:
    """In order of use. `imported` holds the names that earlier cells imported, and gains this one's."""
    try:
        tree = ast.parse(code)
    except SyntaxError:  # a magic, say
        return []
    imported |= _imports(tree)
    calls = sorted((node for node in ast.walk(tree) if isinstance(node, ast.Call)), key=lambda node: node.lineno)
    found = []
    for called in dict.fromkeys(ast.unparse(call.func) for call in calls):
        first, *rest = called.split(".")
        if first in imported and (home := _definition(*imported[first].split("."), *rest)):
            found += [Pointer(called, *home)] * (not home[0].startswith(PLUMBING))
    return found


def _definition(*dotted: str) -> tuple[str, str] | None:
    """The file and the first paragraph of the docstring, through any modules that only pass the name on."""
    if dotted[0] != "sectorcast" or not all(map(str.isidentifier, dotted)):
        return None
    for cut in range(len(dotted) - 1, 0, -1):
        stem = ROOT.joinpath(*dotted[:cut])
        if path := next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None):
            tree, name, rest = _parsed(path), dotted[cut], dotted[cut + 1 :]
            for node in tree.body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
                    summary = (ast.get_docstring(node) or "").partition("\n\n")[0].partition(">>>")[0]
                    return path.relative_to(ROOT).as_posix(), " ".join(summary.split())
            onward = (*_imports(tree).get(name, "").split("."), *rest)
            return _definition(*onward) if onward != dotted else None
    return None


def _imports(tree: ast.AST) -> dict[str, str]:
    names: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom | ast.Import):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {alias.asname or alias.name: start + alias.name for alias in node.names}
    return names


@cache
def _parsed(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes())
