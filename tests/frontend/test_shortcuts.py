"""The gates parse a file only where its plain text gives a reason. That must lose no finding."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentix.gates.change import FileChange
from agentix.gates.frontend import controls
from agentix.gates.gate import Case

FORM = """export const Form = () => (
<form id="signup">
<label for="email">
Email
</label>
<input
id="email"
onInput={() => a < b}
name="email"
type="email"
pattern=".+@x"
required
/>
<Row
label="Country"
>
<select name="country">
{countries}
</select>
</Row>
<label>
<input name="age" />
</label>
<div
role="listbox"
aria-label="Size"
>
<div role="option">S</div>
<option>M</option>
</div>
<Amount
required
name="amount"
/>
</form>
);""".split("\n")
LINE = st.integers(0, len(FORM) - 1)


@settings(max_examples=300)
@given(LINE, st.none() | LINE, st.sampled_from(["", "{/* %s */}", "// %s", "%s"]))
def test_no_shortcut_hides_a_loss(taken, put, written):
    lines = list(FORM)
    line = written.replace("%s", lines.pop(taken))
    lines.insert(taken if put is None else put, line)
    file = FileChange("Form.jsx", "\n".join(FORM).encode(), "\n".join(lines).encode())
    quick = controls.judge(Case(None, change=(file,)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(controls, "_may_alter_one", lambda _: True)
        assert quick == controls.judge(Case(None, change=(file,)))
