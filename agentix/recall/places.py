"""The paths that bear on a file or a prompt."""

import re


def with_folders(path: str) -> list[str]:
    """What is known about a folder holds for the files in it."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]


def named_in(text: str) -> list[str]:
    words = (word.strip("`'\"@,;()").partition(":")[0].rstrip(".?!") for word in text.split()[:500])
    return [word for word in words if re.fullmatch(r"[\w./-]+\.[A-Za-z]\w*", word[:300])]
