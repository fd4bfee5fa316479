"""How tests become contracts, and the gate that preserves them."""

import pytest

from agentix.capture import snapshot
from agentix.gates.contracts import reach
from agentix.gates.contracts.naming import Names
from agentix.gates.contracts.renames import successors
from agentix.gates.testcases import Declared, declared
from tests.gates.conftest import TOKEN, QuickAgent, commit, earn, protect, ran, states
from tests.support import BUG, FIX, TEST, failing_run, passing_run

TOTAL, TAX = "test_cart.py::test_total", "test_tax.py::test_tax"
RED = failing_run()["output"].replace("1 failed", "1 failed, 1 passed")


def contract(repo, test=TOTAL):
    shown = repo.ask("contracts", "show", test)
    return shown["state"], shown["passes"]


def preservation(repo):
    return repo.ask("gate", "preservation")


def test_a_test_is_verified_after_three_passes_and_protected_after_seven(shop):
    earn(shop, 2)
    assert shop.ask("contracts", "list")["status"] == "NO_RESULTS"
    assert shop.ask("contracts")["status"] == "NO_RESULTS"
    earn(shop, 1, start=2)
    assert contract(shop) == ("verified", 3)
    shop.drain()
    earn(shop, 3, start=3)
    assert contract(shop) == ("verified", 6)
    earn(shop, 1, start=6)
    assert contract(shop) == ("protected", 7)
    shop.drain()
    assert shop.store.value("SELECT count(*) FROM check_run WHERE counted = 0") == 0
    assert contract(shop) == ("protected", 7)
    assert contract(shop, TAX) == ("candidate", 1)
    assert shop.ask("contracts", "show", "test_total")["depends_on"] == ["cart.py"]


def test_passes_that_do_not_count(shop):
    agent = QuickAgent(shop)
    ran(agent)
    ran(agent)
    shop.write("test_cart.py", f"{TEST}# The test changed, and the code did not.\n")
    ran(agent)
    shop.replace("cart.py", FIX, f"({FIX})")
    shop.capture(passing_run())
    ran(agent, "pytest -q test_tax.py", "1 passed in 0.01s")
    ran(agent, "pytest -q -k tax", "1 passed, 1 deselected in 0.01s")
    ran(agent, output="1 passed, 1 skipped in 0.01s")
    ran(agent, during=lambda: shop.replace("cart.py", FIX, f"({FIX})"))
    shop.drain()
    assert contract(shop) == ("candidate", 1)


def test_verify_counts_each_test_by_its_own_outcome(shop):
    cases = "@pytest.mark.parametrize('n', [1, 2])\n    def test_cases(self, n):\n        assert n"
    shop.write("test_more.py", f"import pytest\n\nclass TestMore:\n    {cases} == 1\n")
    assert shop.ask("verify")["verdict"] == "FAIL"
    listed = shop.ask("contracts", "list", "--state", "candidate")["items"]
    assert [each["id"] for each in listed] == [TOTAL, TAX]
    shop.replace("test_more.py", " == 1", "")
    assert shop.ask("verify")["verdict"] == "PASS"
    assert contract(shop, "test_more.py::TestMore::test_cases") == ("candidate", 1)


def test_a_flaky_test_is_no_contract(shop):
    protect(shop)
    agent = QuickAgent(shop)
    ran(agent, output=RED, exit_code=1)
    ran(agent)
    shop.drain()
    assert contract(shop)[0] == "flaky"
    assert preservation(shop)["verdict"] == "SKIP"


def test_a_protected_test_that_fails_fails_the_gate_until_it_passes(shop):
    assert preservation(protect(shop))["verdict"] == "PASS"
    shop.replace("cart.py", FIX, BUG)
    assert preservation(shop)["verdict"] == "UNVERIFIED"
    ran(QuickAgent(shop), output=RED, exit_code=1)
    result = preservation(shop)
    assert (result["verdict"], result.code) == ("FAIL", 1)
    assert "test_total failed" in result["gates"][0]["findings"][0]["message"]

    shop.drain()
    other = shop.worktree("other")
    other.configure(gates={"protected_after": 2})
    assert preservation(other)["verdict"] == "UNVERIFIED"
    shop.replace("cart.py", BUG, f"({FIX})")
    assert preservation(shop)["verdict"] == "FAIL"
    assert states(shop.ask("verify"))["preservation"]["verdict"] == "PASS"


def test_a_protected_test_that_vanishes_needs_a_person_and_a_reason(shop):
    protect(shop).git("rm", "-q", "test_cart.py")
    assert commit(shop, agent=False)[0] == 0
    assert "has vanished" in preservation(shop)["gates"][0]["findings"][0]["message"]
    assert shop.ask("verify")["verdict"] == "FAIL"

    override = ("contracts", "override", TOTAL, "--reason")
    assert shop.ask(*override, "Gone")["status"] == "REFUSED"
    assert shop.ask(*override, " ", "--as-user").code == 2
    assert shop.ask(*override, "Carts moved to a service", "--as-user").code == 0
    shop.drain()
    assert shop.ask("verify")["verdict"] == "PASS"
    entries = shop.ask("ledger", "--gate", "preservation")["items"]
    assert "a person: Carts moved to a service" in [entry["override"] for entry in entries]


def test_a_renamed_test_keeps_its_passes(shop):
    protect(shop).drain()
    shop.git("mv", "test_cart.py", "test_basket.py")
    shop.replace("test_basket.py", "test_total", "test_sum")
    assert preservation(shop)["verdict"] == "UNVERIFIED"
    assert shop.ask("verify")["verdict"] == "PASS"
    assert contract(shop, "test_basket.py::test_sum") == ("protected", 2)
    assert shop.ask("contracts", "show", TOTAL).code == 2


def test_another_branchs_test_has_not_vanished(shop):
    shop.git("checkout", "-q", "-b", "feature")
    shop.git("mv", "test_cart.py", "test_feature.py")
    shop.write(
        "test_feature.py", "import cart\n\ndef test_count():\n    assert not cart.count([])\n"
    )
    protect(shop).drain()
    shop.git("checkout", "-q", "main")
    assert shop.ask("verify")["verdict"] == "PASS"


def test_the_blast_of_a_path(shop):
    protect(shop)

    def blast(*targets):
        return [each["id"] for each in shop.ask("contracts", "blast", *targets)["items"]]

    assert blast("cart.py") == blast("cart.py::total") == [TOTAL]
    assert blast() == []
    shop.replace("tax.py", "5", "4")
    assert blast() == [TAX]
    assert [each.id for each in reach.at_stake(shop.workspace, ["cart.py", "tax.py"])] == [
        TOTAL,
        TAX,
    ]
    assert shop.ask("contracts", "blast", "nothing.py").code == 2


IDS = [
    "tests/test_a.py::test_x",
    "tests/test_a.py::TestA::test_x",
    "tests/unit/test_b.py::test_x",
    "src/cart.test.js::cart::adds 1.5 (net)",
    "src/tax.test.js::tax::adds 1.5 (net)",
    "cart/cart_test.go::TestTotal",
    "src/cart.rs::tests::adds",
    "src/test/java/shop/CartTest.java::CartTest::sums",
]


@pytest.mark.parametrize(
    ("printed", "number"),
    [
        ("tests/test_a.py::test_x[a.b-1]", 0),
        ("tests.test_a.TestA.test_x", 1),
        ("tests.unit.test_b.test_x[1]", 2),
        ("cart › adds 1.5 (net)", 3),  # noqa: RUF001
        ("src/tax.test.js > tax > adds 1.5 (net)", 4),
        ("TestTotal/no_items", 5),
        ("cart::tests::adds", 6),
        ("shop.CartTest.sums(int)[1]", 7),
        ("tests/test_c.py::test_x", None),
        ("tests/test_a.py::other_test_x", None),
    ],
)
def test_a_runners_name_leads_to_its_test(printed, number):
    names = Names(Declared(*id.split("::", 1), 1, False, 1, 1, "") for id in IDS)
    assert [test.id for test in names.find(printed)] == ([] if number is None else [IDS[number]])


def test_more_namesakes_than_are_compared_each_find_a_successor():
    def made(folder, body):
        return [
            Declared(f"{folder}/test_{n}.py", "test_it", 1, False, 1, 1, body) for n in range(99)
        ]

    pairs = successors(made("old", "a b c"), made("new", "a b d"))
    assert len({test.id for test in pairs.values()}) == 99
    assert not successors(made("old", "a b c"), [made("new", "x y")[0]._replace(name="test_other")])


def test_a_secret_in_a_title_is_not_stored(shop):
    shop.write("cart.test.js", f'test("takes {TOKEN}", () => {{ expect(f()).toBe(1) }})\n')
    commit(shop, "Add a test", "--no-verify")
    ran(QuickAgent(shop), "npx jest", "Test Suites: 1 passed, 1 total\nTests: 1 passed, 1 total")
    shop.drain()
    assert "takes" in shop.ask("contracts", "--state", "candidate")["items"][0]["id"]
    assert TOKEN.encode() not in shop.state_bytes()


TABLES = """describe("sum", () => {
  test.each([[1, 2]])("adds %i and %i", (a, b) => { expect(sum(a, b)).toBe(3) });
  for (const row of rows) it(`takes ${row.name}`, () => { expect(sum(row)).toBe(1) });
  for (const row of rows) it(row.title, () => { expect(sum(row)).toBe(2) });
  it("takes nothing", () => { expect(sum()).toBe(0) });
});
test.beforeEach(() => {});
"""


@pytest.mark.parametrize(
    ("printed", "lines"),
    [
        ("sum.test.js > sum > adds 1 and 2", [2]),
        ("sum.test.js > sum > takes [1]", [3]),
        ("sum.test.js > sum > whatever", [4]),
        ("sum.test.js > sum > takes nothing", [5]),
        ("other.test.js > sum > whatever", []),
        ("whatever", []),
    ],
)
def test_a_computed_title_is_traced_to_its_test(printed, lines):
    assert [test.line for test in Names(declared("sum.test.js", TABLES)).find(printed)] == lines


def test_using_a_fixture_does_not_make_a_test_one():
    marked = (
        "@pytest.mark.usefixtures('db')\ndef test_a(): ...\n@pytest.fixture\ndef test_db(): ...\n"
    )
    assert [test.name for test in declared("test_x.py", marked)] == ["test_a"]


def test_a_change_to_more_files_than_a_snapshot_lists_can_pass(shop, monkeypatch):
    protect(shop)
    monkeypatch.setattr(snapshot, "MAX_LISTED", 1)
    shop.write("notes.txt", "More.")
    shop.write("todo.txt", "More.")
    assert states(shop.ask("verify"))["preservation"]["reason"] == "1 protected"
    shop.git("mv", "test_cart.py", "test_basket.py")
    assert states(shop.ask("verify"))["preservation"]["reason"] == "1 protected"
