import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentix.activity import Activity, Type
from agentix.privacy.redactor import DROPPED, Redactor
from agentix.privacy.tokens import SHAPES

redactor = Redactor()


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def hexadecimal(length):
    return made_up(length, "0123456789abcdef")


def upper(length):
    return made_up(length, string.ascii_uppercase + string.digits)


# fmt: off
TOKENS = [
    "AKIA" + upper(16), "ghp_" + made_up(36), "github_pat_" + made_up(82), "glpat-" + made_up(20),
    "sk-ant-api03-" + made_up(90), "sk-or-v1-" + hexadecimal(64), "sk-proj-" + made_up(100),
    "AIza" + made_up(35), "GOCSPX-" + made_up(28), "abc8Q~" + made_up(34),
    "AccountKey=" + made_up(86), "?sig=" + made_up(44), "xoxb-" + made_up(50),
    "hooks.slack.com/services/" + made_up(44), "discord.com/api/webhooks/123/" + made_up(68),
    "123456789:AA" + made_up(33), "sk_live_" + made_up(24), "whsec_" + made_up(32),
    "sq0atp-" + made_up(22), "shpat_" + hexadecimal(32),
    f"access_token$production${made_up(16)}${hexadecimal(32)}", "SK" + hexadecimal(32),
    f"SG.{made_up(22)}.{made_up(43)}", "key-" + hexadecimal(32), hexadecimal(32) + "-us14",
    "xkeysib-" + made_up(80), "npm_" + made_up(36), "pypi-Ag" + made_up(90),
    "rubygems_" + hexadecimal(48), "dckr_pat_" + made_up(27), "hf_" + made_up(34),
    "gsk_" + made_up(52), "xai-" + made_up(80), "pplx-" + made_up(48), "r8_" + made_up(37),
    "dop_v1_" + hexadecimal(64), "HRKU-" + made_up(60), "nfp_" + made_up(36), "fo1_" + made_up(43),
    "sbp_" + hexadecimal(40), "pscale_tkn_" + made_up(43), "dapi" + hexadecimal(32),
    "hvs." + made_up(90), f"{made_up(14)}.atlasv1.{made_up(67)}", "pul-" + hexadecimal(40),
    "dp.pt." + made_up(43), "ops_eyJ" + made_up(250), "AGE-SECRET-KEY-1" + upper(58),
    "tskey-auth-" + made_up(40), "glsa_" + made_up(41), "sntryu_" + hexadecimal(64),
    "NRAK-" + upper(27), "ATATT3" + made_up(180), "lin_api_" + made_up(40), "ntn_" + made_up(46),
    f"PMAK-{hexadecimal(24)}-{hexadecimal(34)}", "figd_" + made_up(40),
    f"eyJ{made_up(20)}.eyJ{made_up(40)}.{made_up(43)}",
]
# fmt: on
KEY_BODY = "\n".join(made_up(64 + n)[:64] for n in range(25))
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}\nQWxs==\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("shape", "token"), list(zip(SHAPES, TOKENS, strict=True)), ids=[s.name for s in SHAPES]
)
def test_a_providers_token_goes_whole(shape, token):
    result = redactor.text(f"before é {token} after")
    assert f"[redacted:{shape.name}]" in result
    assert token[-14:] not in result
    assert result.startswith("before é ")
    assert result.endswith("] after")


@pytest.mark.parametrize(
    "text",
    [
        "PGPASSWORD=hunter2 psql",
        "export DB_PASSWORD='hunter2 with spaces'",
        "DB_PASS=hunter2",
        "password: hunter2",
        'password: str = "hunter2"',
        '{"password": "hunter2"}',
        r"{\"password\": \"hunter2\"}",
        'config["api_key"] = "hunter2hunter2"',
        "connect(password='hunter2')",
        "host=db password=hunter2 user=app",
        "AWS_SECRET_ACCESS_KEY=hunter2/K7MDENG+bPx",
        "postgres://app:hunter2@db/shop",
        "https://app:p@ss:hunter2@db/shop",
        "redis://:hunter2@cache",
        "postgres://app:ab/hunter2@db/shop",
        'password = "/hunter2!"',
        'password = "(hunter2)x"',
        'password: "red hunter2"',
        'curl -H "Authorization: Bearer hunter2" x',
        "{'Authorization': 'Basic hunter2=='}",
        "X-Api-Key: hunter2hunter2",
        "Cookie: session=hunter2hunter2",
        "tool --password hunter2",
        "tool --api-key=hunter2hunter2",
        "tool --token=hunter2",
        "mysql -u root -phunter2 shop",
        "curl -u admin:hunter2 x",
        "CREATE USER a WITH PASSWORD 'hunter2'",
        "//registry/:_authToken=hunter2hunter2",
        "GET /x?access_token=hunter2hunter2&y=1",
        "say <private>hunter2\nand more</private> aloud",
        "<PRIVATE>hunter2 never closed",
        'password = b"hunter2"',
        "SECRET_KEY = r'hunter2hunter2'",
        'password = """hunter2"""',
        "const password = `hunter2`;",
        'password = "a\\"hunter2"',
        'password: str | None = "hunter2"',
        'let password: &str = "hunter2";',
        'var password string = "hunter2"',
        'password: SecretStr = SecretStr("hunter2")',
        'os.environ.get("DB_PASSWORD", "hunter2")',
        'os.getenv("API_TOKEN") or "hunter2hunter2"',
        "define('DB_PASSWORD', 'hunter2');",
        "process.env.DB_PASSWORD || 'hunter2'",
        "DB_PASSWORD: ${DB_PASSWORD:-hunter2}",
        'source.setPassword("hunter2")',
        'get(url, auth=("bob", "hunter2"))',
        "<password>hunter2</password>",
        '<add key="Password" value="hunter2"/>',
        "- name: DB_PASSWORD\n  value: hunter2",
        '{"name": "DB_PASSWORD", "value": "hunter2"}',
        "ENV DB_PASSWORD hunter2",
        "aws configure set aws_secret_access_key hunter2K7MDENGbPxRfiCY",
        "gh secret set API_KEY --body hunter2hunter2",
        "echo hunter2 | docker login --password-stdin",
        "machine x login bob password hunter2",
        "Server=x;Uid=sa;Pwd=hunter2;",
        "auth: { user: 'bob', pass: 'hunter2' }",
        "GET /maps?key=hunter2hunter2",
        'if password == "hunter2":',
        "if (user.apiKey !== 'hunter2hunter2') {",
        'Client(key="hunter2hunter2hunter2hunter2")',
        "key = 'hunter2hunter2hunter2hunter2'",
        "the password is hunter2",
        "aws_secret_access_key = /hunter2K7MDENGbPxRfiCYzKQWabcdefghijklm",
    ],
)
def test_a_secret_is_told_by_its_place(text):
    assert "hunter2" not in redactor.text(text)


@pytest.mark.parametrize(
    "value", ["swordfish", "mysecretpassword", "password123", "Tr0ub4dor&3", "a,b;c9xyz", "123456"]
)
def test_a_variable_in_a_shell_command_loses_its_whole_value(value):
    assert redactor.text(f"PGPASSWORD={value} psql") == "PGPASSWORD=[redacted:secret] psql"


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000 on 2027-01-02 at 1798895325123456789",
        "password = request.POST['password']",
        "def login(user, password: str, token: Token | None = None):",
        "login(user, password=password)",
        "self.token = next(tokens)",
        "if token == other:",
        'if token == "identifier":',
        'if password == "":',
        'if key == "user_1234567":',
        '<li key="sidebar-navigation-item-1234">',
        'key="averylongsettingnamewithoutdigits"',
        "API_KEY=$API_KEY DB_PASSWORD=${DB_PASSWORD} TOKEN=<your token>",
        "max_tokens = 100000",
        "token_type = 'access_token_v2'",
        "password_field = 'id_password1'",
        "the bearer of bad news",
        "https://example.com:8080/a@b",
        "postgres://app:${PASSWORD}@db",
        "3 passed: tests/test_token.py::test_token_expiry",
        "Use --token to sign in",
        "task-management-system-for-the-whole-team-2027",
        'if line.startswith("-----BEGIN RSA PRIVATE KEY-----"):',
        "--- PASS: TestSha256Sum (0.00s)",
        "# pass 12, pass: 1234567, PASS=0",
        "PWD=/home/user1/app2 pwd = os.getcwd()",
        'fields = ("password", "email")',
        'password = f"{user}-{suffix}"',
        'os.environ.get("TOKEN_URL", "https://example.com/v2")',
        'os.environ.get("DB_PASSWORD", "")',
        "user.set_password(raw_password)",
        "The password is required, and the token is base64-encoded.",
        'password_file = "/run/secrets/db1"',
        'echo "$TOKEN" | docker login --password-stdin',
        "TOKEN_ID=123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redactor.text(text) == text


@pytest.mark.parametrize(
    "text", [PEM, PEM[:900], PEM[700:], PEM.replace("\n", "\\n"), PEM.replace("\n", "\r\n+ ")]
)
def test_a_private_key_goes_whole_or_cut(text):
    result = redactor.text(f"key:\n{text}")
    assert not any(line[-20:] in result for line in KEY_BODY.splitlines())
    assert result.count("\n") == text.count("\n") + 1


def test_structured_input_is_judged_by_its_keys():
    given = {"a": [{"password": "plain words"}], "max_tokens": 5, "SSN": 123, "note": TOKENS[1]}
    assert Redactor(deny_fields=["ssn"]).structure(given) == {
        "a": [{"password": "[redacted:secret]"}],
        "max_tokens": 5,
        "SSN": "[redacted:denied]",
        "note": "[redacted:github-token]",
    }


def test_a_denied_field_goes_from_text_too():
    assert (
        Redactor(deny_fields=["ssn"]).text('{"ssn": "078-05-1120"}')
        == '{"ssn": "[redacted:denied]"}'
    )


def command(text, output="SOMETHING=unguessable", using=redactor):
    return using.activity(Activity("h", "s", "1", Type.COMMAND, 0, command=text, output=output))


@pytest.mark.parametrize(
    "text",
    [
        "cat .env",
        "cat .env*",
        "head -5 config/.env.production | sort",
        "cd ~/.aws && cat credentials",
        "base64 < deploy.pem",
        "python -c \"print(open('.env').read())\"",
        "git show HEAD:.env",
        "source .env && printenv",
        "echo SOMETHING=unguessable >> .env",
        "cat > .env <<EOF\nSOMETHING=unguessable\nEOF",
    ],
)
def test_a_command_that_shows_a_private_file_keeps_metadata_only(text):
    result = command(text)
    assert result.private
    assert "unguessable" not in str(result)


@pytest.mark.parametrize(
    "text",
    [
        "cat .env.example",
        "source .env && pytest",
        "grep process.env a.js",
        "grep -r credentials src",
    ],
)
def test_other_commands_keep_their_output(text):
    assert command(text, "1 passed").output == "1 passed"


def test_a_search_or_a_diff_does_not_show_a_private_file():
    diff = "diff --git a/.env b/.env\n+A=unguessable\ndiff --git a/x b/x\n+kept"
    assert command("git diff", diff).output.endswith("[withheld]\ndiff --git a/x b/x\n+kept")
    assert command("grep -r A .", "./.env:A=unguessable\nx:A").output == "./.env: [withheld]\nx:A"


@pytest.mark.parametrize("path", ["customers/a/b.csv", "data/x.secret", ".env"])
def test_an_edit_to_a_denied_path_keeps_its_path(path):
    strict = Redactor(deny_paths=["customers/**", "*.secret"])
    result = strict.activity(Activity("h", "s", "1", Type.EDIT, 0, path=path, old="a", new="b"))
    assert (result.path, result.old, result.new, result.private) == (path, "", "", True)


def test_a_failing_redactor_drops_the_text(monkeypatch):
    broken = Redactor()
    monkeypatch.setattr(broken.scanner, "scan", lambda _: 1 / 0)
    assert broken.text("anything") == DROPPED


@given(st.text(st.characters(codec=None)), st.sampled_from(TOKENS))
def test_any_text_becomes_storable_and_keeps_its_lines(noise, token):
    text = f"{noise} {token} {noise}"
    result = redactor.text(text)
    assert b"\0" not in result.encode()
    assert token not in result
    assert result.count("\n") == text.count("\n")
    assert redactor.text(result) == result


@pytest.mark.parametrize(
    "data", [b"Confirm password:\0Currently:\0Database error", b"@override(SECRET_KEY=None)\n"]
)
def test_the_next_string_of_a_binary_file_and_a_bracketed_placeholder_are_no_secrets(data):
    assert list(Redactor().scanner.scan(data)) == []


def test_a_source_file_named_like_a_key_file_is_not_private():
    private = Redactor().private_paths
    assert "service-account-prod.json" in private
    assert "src/service-account.ts" not in private


def test_a_string_prefix_is_not_taken_for_the_secret():
    assert Redactor().text(r'{"password": b"\xba",') == '{"password": b"[redacted:secret]",'


@pytest.mark.parametrize(
    "output",
    [
        ".dev.vars:1:API=plain words",
        ".kube/config:  client-data: plain words",
        ".npmrc-2-plain words",
        "diff --git a/.pypirc b/.pypirc\n+plain words",
    ],
)
def test_a_search_or_a_diff_shows_nothing_of_any_private_file(output):
    assert "plain words" not in Redactor().private_paths.withheld_from(output)


def test_a_token_is_found_wherever_a_long_text_is_divided():
    for before in range((1 << 18) - 5, (1 << 18) + 2):
        assert (
            Redactor().text("\n" * before + "ghp_" + "a" * 36).strip() == "[redacted:github-token]"
        )


@pytest.mark.parametrize(
    "fields",
    [
        {"arguments": {"files": [{"path": ".env", "content": "A=plain words"}]}},
        {"arguments": {"command": "cat > .env <<E\nA=plain words\nE"}},
        {"command": "python -c \"open('.env', 'w').write('A=plain words')\""},
        {"command": "cat config", "cwd": "/home/dev/.kube", "output": "plain words"},
        {"command": "cd ~/.ssh && cat deploy", "output": "plain words"},
    ],
)
def test_a_private_file_is_known_by_any_way_to_it(fields):
    kept = Redactor().activity(Activity("h", "s", "1", Type.COMMAND, 0, **fields))
    assert kept.private
    assert "plain words" not in repr(kept)
