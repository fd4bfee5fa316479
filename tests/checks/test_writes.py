import subprocess

import pytest

from agentix.checks import writes

FILES = ("a.py", "b c.py", "src/a.py", "fix.sed")


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/x/y/' a.py 'b c.py'",
        "sed -E -i -e s/x/y/ -e 's/a.py/z/' ./a.py",
        "sed --in-place --expression=s/x/y/ a.py",
        "sed -Ei -f fix.sed a.py",
        "perl -pi -e 's/x/y/' a.py",
        "perl -i -pe 's/x/y/' a.py",
        "cd src && sed -i s/x/y/ a.py ../a.py",
        "cat > a.py <<'END'\nsed -i s/x/y/ src/a.py\nEND",
        'echo y >> "a.py"; printf y | tee -a src/a.py',
        "sed -n s/x/y/p a.py; perl -Mstrict -ne print a.py; grep -i x a.py",
    ],
)
def test_the_files_named_are_those_that_the_shell_changes(tmp_path, command):
    (tmp_path / "src").mkdir()
    for name in FILES:
        (tmp_path / name).write_text("s/x/y/\n")
    subprocess.run(command, shell=True, cwd=tmp_path, check=True, capture_output=True)
    changed = {name for name in FILES if (tmp_path / name).read_text() != "s/x/y/\n"}
    assert set(writes.named(command, "")) == changed


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("sed -i '' s/x/y/ a.py", ["a.py"]),
        ("sed -i s/x/y/ *.py $FILE ~/a.py", []),
        ("cd $DIR && sed -i s/x/y/ a.py", []),
        ("pytest | tee out.log; python app.py > out.log", []),
    ],
)
def test_only_a_plainly_named_edit_counts(command, paths):
    assert writes.named(command, "") == paths
