"""A digest of all the source that a kernel's machine code may depend on."""

import ast
import hashlib
import re
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

IMPORT = re.compile(r"^(?:from \S+ )?import (?:\([^)]*\)|(?:.*\\\n)*.*)", re.MULTILINE)
"""Parsing only these statements is far quicker than parsing the files."""


@cache
def source_digest(module: str) -> str:
    """Of a module, and of all that it imports, however indirectly, from its package or ours."""
    packages, digest = {module.partition(".")[0], "evogram"}, hashlib.sha256()
    for name in (found := [module]):
        source, imported = _read(name)
        digest.update(source)
        for other in imported:
            is_own = other.partition(".")[0] in packages
            if is_own and other not in found and getattr(sys.modules.get(other), "__file__", None):
                found.append(other)
    return digest.hexdigest()


@cache
def _read(name: str) -> tuple[bytes, list[str]]:
    """The digest of a module's own source, and the names that it imports, some of them modules."""
    module = sys.modules[name]
    source, imported = Path(str(module.__file__)).read_text("utf-8"), []
    try:
        statements = ast.parse("\n".join(IMPORT.findall(source))).body
    except SyntaxError:  # a docstring has a line that begins like one
        statements = ast.parse(source).body
    for statement in statements:
        if isinstance(statement, ast.Import):
            imported += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            origin = resolve_name(
                "." * statement.level + (statement.module or ""), module.__package__
            )
            imported += [origin, *(f"{origin}.{alias.name}" for alias in statement.names)]
    return hashlib.sha256(source.encode()).digest(), imported
