from tests.gates.conftest import plain_pytest, shop  # noqa: F401
