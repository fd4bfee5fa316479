from agentix.work.effort.router import BUDGETS
from agentix.work.tier import Tier
from tests.gates.conftest import QuickAgent, protect, ran


def test_a_tasks_brief_keeps_the_protected_tests_of_its_files_or_says_that_it_cannot(shop):
    protect(shop).drain()
    told = shop.ask("brief", "Change the discount", "--path", "cart.py")["text"]
    assert "[contract test_cart.py, protected] Must keep passing: test_total" in told
    short = shop.ask("brief", "Change the discount", "--path", "cart.py", "--budget", 20)
    assert (short["status"], short["missing"]) == ("INSUFFICIENT_BUDGET", ["test_cart.py"])


def test_the_smallest_tiers_budget_holds_the_contracts_of_many_files(shop):
    test = "from cart import total\n\n\ndef test_{}():\n    assert total([1]) == 1\n"
    for number in range(12):
        shop.write(f"test_part_{number}.py", test.format("a_long_name_" * 20))
    shop.commit()
    shop.configure(gates={"verified_after": 1, "protected_after": 2})
    for number in range(2):
        shop.write("cart.py", (shop.root / "cart.py").read_text() + f"\nVERSION = {number}\n")
        ran(QuickAgent(shop), output="14 passed in 0.01s")
    shop.drain()
    told = shop.ask("brief", "Tidy up", "--path", "cart.py", "--budget", BUDGETS[Tier.LOW])
    assert (told["status"], told["missing"]) == ("OK", [])
    assert "11 more tests in 11 files" in told["text"]
