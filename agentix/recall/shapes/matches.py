"""Results of grep and its kin: every path, with its count and first matches."""

import re
from collections import defaultdict

from agentix.recall.shapes.lines import clip

# A path has a slash or an extension. It may hold spaces only where a line number follows.
_MATCH = re.compile(
    r"(?![\[\s]|\d{4}[-/]\d\d[-/]\d\d[ T])((?:[A-Z]:\\)?(?:[^:\s]*(?:/|\.[A-Za-z])[^:\s]*"
    r"|[^:]*\.[A-Za-z]\w*(?=:\d+:)|[A-Za-z]+(?=:\d+:))):(?!//)(?:(\d+):)?(.*)"
)
_CONTEXT = re.compile(r"--$|([^:\s]+?)-\d+-")
_MATCHES_SHOWN = 60


def shrink(lines: list[str]) -> str | None:
    by_path: dict[str, list[tuple[str, str]]] = defaultdict(list)
    others = []
    for line in filter(None, lines):
        context = _CONTEXT.match(line[:400])
        if (found := _MATCH.match(line[:600])) and not (context and "." in (context[1] or "")):
            by_path[found[1]].append((found[2], found[3].strip()))
        else:
            others.append((line, context))
    # A line that is not understood stays, as it may name a path.
    unread = [line for line, seen in others if not seen or (seen[1] and seen[1] not in by_path)]
    total = sum(map(len, by_path.values()))
    if total < 4 * len(unread) or not total:
        return None
    each = min(max(_MATCHES_SHOWN // len(by_path), 1), 5)
    told = [f"{total:,} matches in {len(by_path):,} files; the first {each} of each:"]
    for path, hits in by_path.items():
        told.append(f"{path} ({len(hits):,})")
        told += [f"  {f'{n}: ' if n else ''}{clip(text, 120)}" for n, text in hits[:each]]
    return "\n".join([*told, *map(clip, unread)])
