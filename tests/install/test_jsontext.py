import json

from hypothesis import given
from hypothesis import strategies as st

from agentix.install import jsontext

TEXT = st.text('ab"\\/*,:{}[] é\n', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
COMMENTS = st.sampled_from(["", ' // a "b, }\n', ' /* "x ] // */'])


@given(st.dictionaries(TEXT, VALUES, max_size=3), st.sampled_from([None, 2, "\t"]), COMMENTS)
def test_an_entry_goes_in_and_out_and_everything_else_stays(document, indent, comment):
    text = "{" + comment + json.dumps(document, indent=indent)[1:-1] + comment + "}"
    added = jsontext.append(text, ("hooks", "Stop"), {"command": "agentix"})
    assert jsontext.load(added) == {**document, "hooks": {"Stop": [{"command": "agentix"}]}}

    removed = jsontext.remove(added, lambda _, entry: entry.get("command") == "agentix")
    assert jsontext.load(removed) == document
    assert "".join(removed.split()) == "".join(text.split())
