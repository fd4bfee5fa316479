"""Tiers, their reasons, and their grades."""

import pytest

from agentix.work.effort import predictions, risk, signs
from tests.gates.conftest import TOKEN, protect
from tests.support import BUG, FIX, PYTEST


def rate(repo, task, *paths, options=()):
    return repo.ask("effort", task, *(f"--path={path}" for path in paths), *options)


def reasons(result):
    return " | ".join(each["reason"] for each in result["reasons"])


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("src/payload.py", None),
        ("docs/authors.py", None),
        ("Speed up the tokenizer and the catalog index", None),
        ("Draw a striped table", None),
        ("src/OAuthClient.ts", "auth"),
        ("lib/JWTDecoder.java", "auth"),
        ("Let users log in with a passkey", "auth"),
        ("shop/PaymentGateway.go", "payments"),
        ("app/migrations/0002_x.py", "a migration"),
        ("db/V3__orders.sql", "a migration"),
        ("Add a nickname column", "a migration"),
    ],
)
def test_only_whole_words_are_signs(text, topic):
    assert next((sign.topic for sign in signs.in_path(text) if sign.sure), None) == topic


def test_a_small_covered_change_is_low_and_gets_the_smallest_budget(shop):
    low, high = rate(shop, "Round the tax", "tax.py"), rate(shop, "Round the refund", "tax.py")

    assert (low["tier"], low["paths"]) == ("LOW", ["tax.py"])
    assert {"tests", "secrets"} <= set(low["gates"])
    assert (high["tier"], high["difficulty"], high["risk"]) == ("HIGH", "LOW", "HIGH")
    assert low["budget"] < high["budget"]


def test_difficulty_alone_raises_the_tier(shop):
    result = rate(shop, "Rewrite tax.py to be thread-safe")

    assert (result["tier"], result["risk"], result["paths"]) == ("HIGH", "LOW", ["tax.py"])


def test_documents_are_low_whatever_they_are_about_and_need_no_tests(shop):
    shop.write("docs/auth.md", "Log in first.\n")
    shop.write("README.md", "A shop.\n")

    for result in (rate(shop, "Rewrite the login guide", "docs"), rate(shop, "Mend the README")):
        assert result["tier"] == "LOW"
        assert "tests" not in result["gates"]


@pytest.mark.parametrize("path", [None, "new.py", "lonely.py", "run.sh", ".github/ci.yml"])
def test_unknown_coverage_is_never_low(shop, path):
    for name in ("lonely.py", "run.sh", ".github/ci.yml"):
        shop.write(name, "x = 1\n")

    assert rate(shop, "Change a number", *filter(None, [path]))["tier"] == "MEDIUM"


def test_what_a_file_imports_counts_and_its_comments_do_not(shop):
    shop.write("tax.py", "# Not for stripe or jwt.\n" + (shop.root / "tax.py").read_text())
    assert rate(shop, "Round down", "tax.py")["tier"] == "LOW"

    shop.replace("tax.py", "# Not for", "import stripe\n#")
    assert 'tax.py touches payments ("stripe")' in reasons(rate(shop, "Round down", "tax.py"))


def test_protected_paths_contracts_fragile_files_and_users_raise_the_risk(shop):
    protect(shop)
    assert "protected contracts" in reasons(result := rate(shop, "Round", "cart.py"))
    assert result["tier"] == "MEDIUM"

    shop.ask("remember", "tax.py often breaks", "--kind=fragile", "--path=tax.py", "--as-user")
    assert "tax.py is fragile" in reasons(rate(shop, "Round a", "tax.py"))

    for number in range(10):
        shop.write(f"user{number}.py", "from tax import tax\n\nRATE = tax(1)\n")
    assert rate(shop, "Round b", "tax.py::tax")["tier"] == "HIGH"

    shop.configure(checks={"test": PYTEST}, guard={"protected": ["*.md"]})
    assert rate(shop, "Mend a typo", "LEGAL.md")["tier"] == "HIGH"


def test_a_tier_can_be_raised_but_not_lowered(shop):
    assert rate(shop, "Round", "tax.py", options=["--at-least=high"])["tier"] == "HIGH"
    assert rate(shop, "Round", "tax.py", options=["--at-least=low"])["tier"] == "HIGH"
    assert rate(shop, "Refund", "tax.py", options=["--at-least=low"])["tier"] == "HIGH"
    assert shop.ask("stats")["effort"]["predictions"] == 2


@pytest.mark.parametrize("arguments", [(" ",), ("x", "--path=../out"), ("x", "--path=tax.py::no")])
def test_bad_input_is_refused_and_nothing_is_predicted(shop, arguments):
    assert shop.ask("effort", *arguments).code == 2
    assert shop.ask("stats")["effort"]["predictions"] == 0


def test_predictions_are_graded_by_what_the_gates_found_afterwards(shop):
    rate(shop, f"Tidy the cart with {TOKEN}", "cart.py")
    shop.replace("cart.py", FIX, BUG)
    assert shop.ask("verify")["verdict"] == "FAIL"
    shop.replace("cart.py", BUG, FIX)
    rate(shop, "Note the refund", "tax.py")
    assert shop.ask("verify")["verdict"] == "PASS"
    shop.write("key.py", f'KEY = "{TOKEN}"\n')
    shop.ask("gate", "secrets")  # After the work passed, so it is no part of it.
    rate(shop, "Round", "tax.py")

    graded = predictions.listed(shop.store, limit=9).items
    assert [each.grade for each in graded] == ["pending", "above", "missed"]
    [miss] = shop.ask("stats")["effort"]["misses"]
    assert (miss["tier"], miss["needed"], miss["failed"]) == ("LOW", "MEDIUM", ["tests"])
    assert "Tidy the cart" in shop.say("stats")[1]
    assert TOKEN not in miss["task"]


def test_many_contracts_make_only_shared_code_high(shop, monkeypatch):
    monkeypatch.setattr(risk, "_MANY_CONTRACTS", 1)
    protect(shop)
    assert (leaf := rate(shop, "Round", "cart.py"))["tier"] == "MEDIUM"
    assert "browser" not in leaf["gates"]
    for number in range(3):
        shop.write(f"user{number}.py", "from cart import total\n\nSUM = total([])\n")
    assert rate(shop, "Round", "cart.py")["tier"] == "HIGH"
