from tests.gates.conftest import protect


def test_a_tasks_brief_keeps_the_protected_tests_of_its_files_or_says_that_it_cannot(shop):
    protect(shop).drain()
    told = shop.ask("brief", "Change the discount", "--path", "cart.py")["text"]
    assert "[contract test_cart.py, protected] Must keep passing: test_total" in told
    short = shop.ask("brief", "Change the discount", "--path", "cart.py", "--budget", 20)
    assert (short["status"], short["missing"]) == ("INSUFFICIENT_BUDGET", ["test_cart.py"])
