import pytest

from agentix.memory import hunks
from agentix.memory.hunks import Fix

CHANGED = "@@ line 1 @@\n def f(x):\n-    return None\n+    return x\n def g(y):"
ADDED = "@@ line 1 @@\n def f(x):\n+    check(x)\n     return x"
REMOVED = "@@ line 1 @@\n def f(x):\n-    x += 1\n     return x"
TWIN = "@@ line 1 @@\n if a:\n-  no()\n+  yes()\n end"
FAR = "a\nb\nc\nd\ne\n"


@pytest.mark.parametrize(
    ("diff", "text", "fix"),
    [
        (CHANGED, "def f(x):\n    return None\ndef g(y):", Fix.UNDONE),
        (CHANGED, f"def f(x):\n    log()\n    return None\n{FAR}    return x", Fix.UNDONE),
        (CHANGED, f"def f(x):\n    return x\ndef g(y):\n{FAR}    return None", Fix.IN_PLACE),
        (CHANGED, f"def f(x):\n    return 2 * x\n{FAR}    return None", Fix.UNKNOWN),
        (CHANGED, "def f(x):\n    return 2 * x\ndef g(y):", Fix.REWRITTEN),
        (CHANGED, "def f(x):\n  return  None  # Moved in.\ndef g(y):", Fix.UNKNOWN),
        (TWIN, f"if a:\n  no()\nend\n{FAR}if a:\n  yes()\nend", Fix.UNDONE),
        (TWIN, f"if a:\n  yes()\nend\n{FAR}if a:\n  no()\nend", Fix.IN_PLACE),
        (CHANGED, None, Fix.UNKNOWN),
        (ADDED, "def f(x):\n    # Why.\n    return x", Fix.UNDONE),
        (ADDED, "def f(x):\n    check(x)\n    return x", Fix.IN_PLACE),
        (ADDED, "def f(x):\n    verify(x)\n    return x", Fix.UNKNOWN),
        (REMOVED, "def f(x):\n    x += 1\n    return x", Fix.UNDONE),
        (REMOVED, f"def f(x):\n    return x\n{FAR}    x += 1", Fix.IN_PLACE),
        ("@@\n-a + b\n+a + b + c", "y = a + b", Fix.UNDONE),
        ("@@\n-a + b\n+a + b + c", "y = a + b + c", Fix.IN_PLACE),
    ],
)
def test_a_file_shows_a_change_made_or_undone(diff, text, fix):
    assert hunks.standing(hunks.of_text(f"--- a.py\n{diff}"), {"a.py": text}.get) is fix


def test_what_follows_a_cut_belongs_to_no_file():
    text = f"Failed: x\n--- a.py\n{CHANGED}\n[900 characters cut]\n+tail\n{ADDED}"
    assert [hunk.side("+") for hunk in hunks.of_text(text)] == [["    return x"]]
