"""Telling source code, which an agent must have exactly as it is."""

import os
import re

from agentix.recall.shapes.lines import share

_EXTENSIONS = frozenset(
    "py pyi js jsx mjs cjs ts tsx go rs java kt scala c h cc cpp hpp cs rb php swift sh bash zsh "
    "ps1 lua pl r sql css scss html vue svelte xml toml yaml yml ini cfg tf proto "
    "diff patch".split()
)
_OPENING = re.compile(
    r"""#!|\"\"\"|'''|/\*|//|<\?|<!DOCTYPE|diff --git |commit [0-9a-f]{40}|#include |["']use \w+"""
    r"|(?:import|package|use|using) [\w{*(\"]|from [\w.]+ import |(?:def|class|func|fn) \w"
)
_CODE = re.compile(
    r"\s*(?:(?:def|class|import|return|if|elif|for|while|with|raise|assert|func|fn|let|const|var"
    r"|pub|export|function)\b.*[:({=.\[]|return\b|[\w.\[\]\"']+(?:: \S+)? [-+:|]?= |[\w.]+\(|@\w"
    r"|[)\]}]|//|@@ |.*(?:[{;(]|[)\]\"'],)$)"
)


def is_declared(name: str, lines: list[str]) -> bool:
    """By the file's name, or by how the text begins."""
    if os.path.splitext(name)[1][1:].lower() in _EXTENSIONS:
        return True
    opening = next((line for line in lines if line.strip() and not line.startswith("# ")), "")
    return bool(_OPENING.match(opening))


def looks_like_code(lines: list[str]) -> bool:
    return share(_CODE, lines) >= 0.3
