import argparse
import ast
import asyncio.base_events
import dataclasses
from pathlib import Path

import pytest

from agentix.code.symbols import symbols_of


@pytest.mark.parametrize("module", [argparse, dataclasses, asyncio.base_events])
def test_ranges_agree_with_python(module):
    text = Path(module.__file__).read_text()
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    expected = {
        (n.name, n.lineno, n.end_lineno)
        for n in ast.walk(ast.parse(text))
        if isinstance(n, definitions)
    }
    assert {
        (s.name.rpartition(".")[2], s.start_line, s.end_line) for s in symbols_of("a.py", text)
    } == expected


def test_symbols_are_qualified_and_fresh(repo):
    repo.ask("code", "index")
    repo.write(
        "cart.py",
        "\ufeffclass Cart:\r\n    @property\r\n    def total(self):\r\n        return 1\r\n",
    )
    items = repo.ask("code", "symbols", "cart.py")["items"]
    assert [(s["name"], s["kind"], s["start_line"], s["end_line"]) for s in items] == [
        ("Cart", "class", 1, 4),
        ("Cart.total", "method", 3, 4),
    ]
