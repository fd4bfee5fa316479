import time

import pytest

from agentix.gates import values
from tests.guard.test_hook import before

TRIAL = values.stated("n1", "trial_days = 14, as agreed with sales")


def found(text, known=TRIAL, path="app/billing.py", old=""):
    return [each.found for each in values.contradictions(known, path, old, text)]


@pytest.mark.parametrize(
    "form",
    [
        "trial_days = N",
        "TRIAL_DAYS=N",
        "DEFAULT_TRIAL_DAYS: Final[int] = N  # was 7",
        "self._trial_days = N",
        "const trialDays = N;",
        "const TRIAL_DAYS: u32 = N;",
        "TrialDays := N",
        "var trialDays int = N",
        "static final long TRIAL_DAYS = NL;",
        '{"trialDays": N, "seats": 5}',
        "trial-days: 'N'",
        "billing.trial.days=N",
        "'trial_days' => N,",
        "settings['trial_days'] = N",
        "def start(user, trial_days=N):",
        "<Plan trialDays={N} />",
        "#define TRIAL_DAYS N",
        "trial_days = models.IntegerField(default=N)",
        "trial_days = timedelta(days=N)",
        'days = int(os.getenv("TRIAL_DAYS", "N"))',
        "process.env.TRIAL_DAYS ?? N",
        "DAYS=${TRIAL_DAYS:-N}",
        "plan.setTrialDays(N);",
        "trial_days = (\n    N\n)",
    ],
)
def test_a_contradiction_is_found_in_any_spelling_and_a_restatement_is_not(form):
    def written(number):
        return (
            form.replace("NL", f"{number}L").replace("N", str(number))
            if "NL" in form
            else (str(number).join(form.rsplit("N", 1)))
        )

    assert [each.strip("'\"") for each in found(written(30))] == ["30"]
    assert found(written(14)) == []


@pytest.mark.parametrize(
    "text",
    [
        "trial_days = 14; retries = 30",
        "trial_days = 14.0",
        "trial_days = 2 * 7",
        "trial_days = 30 - used",
        "trial_days = plan.days or other",
        "max_trial_days = 30",
        "extendedTrialDays = 30",
        "trial_days_left = 30",
        "if trial_days == 30 or trial_days >= 30 or trial_days != 30 or trial_days <= 3:",
        "if trial_days and seats <= 30:",
        "if not trial_days:\n    retries = 30",
        "for day in trial_days: total = 30",
        "trial_days += 30",
        "trial_days = min(30, limit)",
        "trial_days = models.IntegerField(max_length=30)",
        "trial_days: int\nseats = 30",
        "# trial_days = 30 until last year",
        "print(trial_days, 30)",
        'row = ("trial_days", 30)',
    ],
)
def test_an_unrelated_number_does_nothing(text):
    assert found(text) == []


def test_a_large_file_is_read_in_time():
    start = time.process_time()
    assert len(found("trial_days = 14; trial_days: " * 20_000 + "\ntrial_days = 30\n" * 20_000)) > 0
    assert values.contradicted_by_prompt(TRIAL, "trial days " + "1 " * 30_000 + "1" * 30_000) == []
    assert time.process_time() - start < 3


def test_only_what_a_change_adds_counts_and_tests_may_try_other_values():
    assert found("x = 1\ntrial_days = 30", old="trial_days = 30") == []
    assert found("trial_days = 30\nTRIAL_DAYS = 30", old="trial_days = 30") == ["30"]
    for path in ("tests/billing.py", "src/plan.test.ts", "plan_test.go", "CHANGELOG.md"):
        assert found("trial_days = 30", path=path) == []


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Trial days = 14", [("trial_days", "14")]),
        ("The free trial is short: `trialDays` = 14.", [("trial_days", "14")]),
        ("Pricing: seats: 5, currency = EUR", [("seats", "5"), ("currency", "EUR")]),
        ("max_upload is 10,000", [("max_upload", "10,000")]),
        ("Pricing: see the wiki", []),
    ],
)
def test_values_are_read_from_a_statement(text, pairs):
    assert [("_".join(v.words), v.literal) for v in values.stated("n", text)] == pairs


def test_text_and_flags_are_values_too():
    known = values.stated("n", "currency = EUR\nrequire_2fa = true")
    assert found('CURRENCY = "USD"; require2FA = False', known) == ['"USD"', "False"]
    assert found("currency: USD", known, "shop.yaml") == ["USD"]
    assert found('currency = "eur"; currency = other; currency: str; require_2fa = x', known) == []


@pytest.mark.parametrize(
    ("prompt", "contradicts"),
    [
        ("Set trialDays to 30", True),
        ("Please change the trial days from 14 to 30.", True),
        ("Give new users a 30-day trial", True),
        ("the trial should last 7 days", True),
        ("TRIAL_DAYS=30", True),
        ("Keep trial_days at 14 and add 3 retries", False),
        ("Change trial_days from 30 to 14", False),
        ("Fix the 3 failing tests of trial_days", False),
        ("The trial page is broken. It has been for 3 days.", False),
    ],
)
def test_prompts(prompt, contradicts):
    assert values.contradicted_by_prompt(TRIAL, prompt) == (TRIAL if contradicts else [])


def test_only_a_validated_value_stops_an_edit_and_it_is_quoted(repo):
    repo.write("plans.py", "SEATS = 5\nTRIAL_DAYS = 14\n")
    agent, rule = repo.agent(), "trial_days = 14, as agreed with sales"

    def edit(old, new):
        return before(agent, "Edit", file_path="plans.py", old_string=old, new_string=new)

    repo.run("remember", rule, "--kind", "value")
    assert edit("14", "30")[0] is None
    assert "differs" not in agent.prompt("Make it a 30-day trial")

    repo.ask("remember", rule, "--kind", "value", "--as-user")
    decision, reason = edit("14", "30")
    assert (
        decision,
        f'plans.py:2 sets trial_days to 30, against the validated value "{rule}"' in reason,
    ) == ("deny", True)
    assert edit("5", "30")[0] is None
    assert before(agent, "Write", file_path="web.js", content="trialDays = 7")[0] == "deny"
    for command in ("sed -i s/14/30/ plans.py", "cat > plans.py <<EOF\nTRIAL_DAYS = 30\nEOF"):
        assert before(agent, "Bash", command=command)[0] == "deny"
    assert before(agent, "Bash", command="grep 'TRIAL_DAYS = 30' plans.py > hits.txt")[0] is None
    assert rule in agent.prompt("Make it a 30-day trial").partition("differs")[2]
    repo.drain()
    assert repo.ask("ledger", "--gate", "values")["total"] == 4
