"""Long outputs, for the tests and the benchmark of compaction."""

import random

ERROR = "ERROR payment 8841 was declined by the gateway: card expired"
ORDERS = '''
def parse_line(line):
    """One order line, as the warehouse exports it: `sku;quantity;price`."""
    sku, quantity, price = line.split(";")
    quantity, price = int(quantity), int(price)
    if quantity <= 0:
        raise ValueError(f"quantity of {sku} must be positive, got {quantity}")
    return {"sku": sku, "quantity": quantity, "price": price}


def order_total(lines, discount=0):
    """The sum of all lines, less a discount in cents."""
    parsed = [parse_line(line) for line in lines]
    return sum(line["quantity"] * line["price"] for line in parsed) - discount
'''


def write_suite(repo, failing=20, passing=180):
    """Each failure has an error of its own, raised two calls down."""
    repo.write("orders.py", ORDERS)
    tests = "".join(
        f"\n\ndef test_order_{number}():\n"
        f'    lines = ["bolt;2;150", "nut-{number};{-number if number < failing else 1};40"]\n'
        f"    total = order_total(lines, discount=10)\n    assert total == 330\n"
        for number in range(failing + passing)
    )
    repo.write("test_orders.py", f"from orders import order_total\n{tests}")
    return [f"test_orders.py::test_order_{number}" for number in range(failing)]


def service_log(count=20_000, error_at=13_337):
    pick = random.Random(1)
    messages = (
        lambda: f"INFO GET /orders/{pick.randrange(10**6)} 200 in {pick.randrange(90)} ms",
        lambda: f"DEBUG cache {pick.choice(['hit', 'miss'])} for {pick.randbytes(8).hex()}",
        lambda: f"INFO worker-{pick.randrange(8)} finished job {pick.randrange(10**5)}",
    )
    return "".join(
        f"2027-01-02 {n // 3600:02}:{n // 60 % 60:02}:{n % 60:02},{pick.randrange(1000):03} "
        f"{ERROR if n + 1 == error_at else pick.choice(messages)()}\n"
        for n in range(count)
    )
