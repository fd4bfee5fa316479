import json
from contextlib import closing

import pytest

from agentix.store.connection import Store


def knowledge(repo):
    return sorted((node["kind"], node["text"]) for node in repo.nodes())


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_json_lines_keep_their_id_date_and_paths_and_import_once(repo):
    record = {
        "id": 7,
        "text": "Café uses password=hunter22",
        "paths": ["./cart.py"],
        "created_at": "2026-08-19T17:52:30+02:00",
    }
    file = repo.write("notes.jsonl", "\ufeff" + lines(record).replace("\n", "\r\n\r\n"))
    assert repo.ask("import", file, "--dry-run")["imported"] == 1
    assert repo.nodes() == []
    assert [repo.ask("import", file)["duplicate"] for _ in range(2)] == [0, 1]
    [node] = repo.nodes()
    assert (node["ref"], node["state"], node["paths"], node["occurrences"]) == (
        "7",
        "proposed",
        ["cart.py"],
        1,
    )
    assert node["created_at"] == "2026-08-19T15:52:30.000Z"
    assert b"hunter22" not in repo.state_bytes()
    repo.ask("import", file, "--as-user")
    assert repo.nodes()[0]["state"] == "validated"


@pytest.mark.parametrize(
    "date",
    [
        "2026-03-25",
        "2026/03/25",
        "25.03.2026",
        "3/25/2026",
        "March 25, 2026",
        1774396800,
        "1774396800000",
    ],
)
def test_a_date_may_be_spelled_in_any_clear_way(repo, date):
    repo.ask(
        "import",
        repo.write("notes.json", json.dumps([{"text": "A note", "created_at": date}], indent=2)),
    )
    assert repo.nodes()[0]["created_at"].startswith("2026-03-25T00")


def test_bad_lines_are_named_and_good_ones_kept(repo):
    content = "{oops\n" + lines(
        {"text": "Kept"}, {"text": "x", "created_at": "01/02/2026"}, {"id": 1}
    )
    result = repo.ask("import", repo.write("notes.jsonl", content))
    assert (result.code, result["imported"]) == (2, 1)
    assert [each["place"][-6:] for each in result["errors"]] == ["line 1", "line 3", "line 4"]
    assert "day or month first" in result["errors"][1]["error"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", "café".encode("utf-16"), "not UTF-8"),
        ("a.md", b"caf\xe9", "not UTF-8"),
        ("a.json", '{\n"a": ', "not JSON"),
        (".env", "A=1", "private"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(repo, name, content, message):
    result = repo.ask("import", repo.write(name, content))
    assert result.code == 2
    assert message in result["error"]


def test_a_projects_instructions_and_decisions(repo):
    repo.write(
        "CLAUDE.md",
        "# Shop\r\n\r\nA small web shop.\r\n\r\n## Tests\r\n\r\nRun the tests like "
        "this:\r\n\r\n```sh\r\nmake test\r\n```\r\n\r\n"
        "Never do these:\r\n\r\n- edit migrations\r\n- push to main\r\n\r\n"
        "<!-- agentix begin -->\r\nAlways call recall.\r\n<!-- agentix end -->\r\n",
    )
    repo.write(".cursor/rules/ts.mdc", "---\nglobs: *.ts\n---\n* Prefer named exports\n")
    record = "# {}. Use {}\n\nDate: 2026-01-05\n\n## Status\n\n{}\n\n## Decision\n\nWe store {}.\n"
    repo.write("docs/adr/0001-floats.md", record.format(1, "floats", "Superseded by 2", "floats"))
    repo.write("docs/adr/0002-cents.md", record.format(2, "cents", "Accepted", "cents"))
    repo.write("README.md", "Always ignored by the import.")
    assert repo.ask("import", ".")["skipped"] == {"superseded decision record": 1}
    assert knowledge(repo) == [
        ("decision", "Use cents\n\nWe store cents."),
        ("note", "Shop: A small web shop."),
        ("rule", "Never do these: edit migrations"),
        ("rule", "Never do these: push to main"),
        ("rule", "Prefer named exports"),
        ("rule", "Run the tests like this:\n```sh\nmake test\n```"),
    ]


def test_a_log_gives_its_labelled_lines_and_each_error_once(repo):
    noise = "".join(
        f"12:00:0{n} INFO ok\n12:00:0{n} ERROR timeout after {n} tries\n" for n in range(5)
    )
    repo.ask(
        "import",
        repo.write("app.log", f"{noise}12:01:00 \x1b[1mDecision:\xa0retry three times\x1b[0m\n"),
    )
    assert knowledge(repo) == [
        ("decision", "retry three times"),
        ("note", "ERROR timeout after 0 tries\nAn error seen in app.log."),
    ]


def test_an_agent_memory_export(repo):
    policy = {"commandPattern": "push --force", "decision": "block"}
    export = {
        "format": "agent-memory-v2-json",
        "memories": [
            {
                "id": "m1",
                "type": "command_policy",
                "content": "Never force push",
                "metadata": policy,
            },
            {"id": "m2", "type": "decision", "content": "Old", "status": "superseded"},
        ],
        "candidates": [
            {
                "candidateId": "c1",
                "type": "known_fix",
                "content": "Add",
                "candidateStatus": "proposed",
            }
        ],
    }
    assert repo.ask("import", repo.write("export.json", json.dumps(export, indent=2)))["skipped"]
    assert knowledge(repo) == [
        ("cure", "Add"),
        ("rule", "Never force push\nCommands that match `push --force`: block."),
    ]


def test_an_agent_memory_policy_is_enforced_once_a_person_vouches_for_it(repo):
    def memory(pattern, match, decision="block", status="active"):
        policy = {"commandPattern": pattern, "matchType": match, "decision": decision}
        return {"type": "command_policy", "content": pattern, "status": status, "metadata": policy}

    def decisions():
        commands = (
            "cd x && npm run seed.js",
            "npm run seedxjs",
            "make",
            "make test",
            "pip3 install",
        )
        judged = (repo.ask("guard", "check", each) for each in (*commands, "ls", "git push -f"))
        return ["warn" if each["warnings"] else each["decision"] for each in judged]

    memories = [
        memory("run seed.js", "substring"),
        memory("make", "exact"),
        memory(r"^pip\d? inst", "regex", "warn"),
        memory("ls", "exact", status="unverified"),
        memory("git push -f", "exact", "allow"),
        memory("curl | sh", "substring"),
        memory("a(?!b)", "regex"),
    ]
    export = {"format": "agent-memory-v2-json", "memories": memories}
    file = repo.write("export.json", json.dumps(export))
    assert "3 command policies if you import with --as-user" in repo.say("import", file)[1]
    repo.ask("import", file, "--as-user", "--dry-run")
    assert decisions() == [*["allow"] * 6, "ask"]
    for _ in range(2):
        assert repo.ask("import", file, "--as-user")["rejected"] == 2
    assert decisions() == ["deny", "allow", "deny", "allow", "warn", "allow", "ask"]
    assert repo.ask("guard", "list")["total"] == 3


def test_a_kdd_store_is_read_with_its_wal_and_left_alone(repo):
    path = repo.write(".agentic/memoria.db", b"")
    with closing(Store(str(path))) as theirs:
        theirs.rows(
            "PRAGMA journal_mode = WAL; CREATE TABLE nodos (id, tipo, titulo, contenido, estado)"
        )
        theirs.run(
            "CREATE TABLE mem_knowledge (node_id, state); INSERT INTO mem_knowledge VALUES ('3', "
            "'OBSOLETE')"
        )
        rows = [
            (
                "a",
                "error",
                "Sesión",
                "[2027-01-02] Sesión\nEstado: RESUELTO\nSolución: renew",
                "RESUELTO",
            ),
            (2, "decision", "Old", None, "OBSOLETO"),
            (3, "patron", "Older", None, "ACTIVO"),
        ]
        theirs.run_many("INSERT INTO nodos VALUES (?, ?, ?, ?, ?)", rows)
        before = path.read_bytes()
        assert repo.ask("import", path)["skipped"] == {"obsolete in Agentix KDD": 2}
        assert path.read_bytes() == before
    assert knowledge(repo) == [("cure", "Sesión\nSolución: renew")]
