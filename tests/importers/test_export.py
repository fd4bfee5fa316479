from tests.support import edit, failing_run, passing_run


def test_an_export_imports_again_with_nothing_lost(repo, make_repo, tmp_path):
    repo.capture(
        failing_run(), edit(), passing_run(), *[{"type": "decision", "text": "Use cents"}] * 2
    )
    repo.drain()
    repo.ask("remember", "Totals add up é\u2028", "--path", "cart.py::total", "--as-user")
    assert repo.ask("export", tmp_path / "all.jsonl")["total"] == len(repo.nodes())

    trusting, wary = (make_repo(name).with_shop().init() for name in ("trusting", "wary"))
    assert [
        trusting.ask("import", tmp_path / "all.jsonl", "--as-user")["imported"] for _ in range(2)
    ] == [len(repo.nodes()), 0]
    assert trusting.nodes() == repo.nodes()
    cure = repo.nodes("cure")[0]["id"]
    ours, theirs = (each.ask("memory", "evidence", cure)["items"] for each in (repo, trusting))
    assert [item["sha256"] for item in theirs] == [item["sha256"] for item in ours]
    assert "fixed before" in trusting.agent().test()

    wary.ask("import", tmp_path / "all.jsonl")
    assert {node["state"] for node in wary.nodes()} == {"proposed"}


def test_only_an_earlier_export_is_replaced(repo):
    for count in (0, 1, 2):
        assert [repo.ask("export", name)["total"] for name in ("a.md", "a.jsonl")] == [count] * 2
        repo.ask("remember", f"Note {count}")
    readme = repo.write("README.md", "# Shop\n\n## Installation (Linux)\n")
    assert "is no export" in repo.ask("export", readme)["error"]
    assert readme.read_text().startswith("# Shop")


def test_markdown_keeps_text_as_text(repo):
    repo.ask("remember", "Use ``` and <script>\n# not a heading")
    assert (
        "````text\nUse ``` and <script>\n# not a heading\n````"
        in repo.say("export", "--format", "markdown")[1]
    )
