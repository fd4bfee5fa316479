import re

import pytest

from tests.gates.conftest import QuickAgent, plain_pytest, ran, shop  # noqa: F401
from tests.support import failing_run


class Player(QuickAgent):
    def open(self, prompt):
        self.told = self.prompt(prompt)
        self.id = re.search(r"aa-[0-9a-f]{8}", self.told)[0]
        return self.told

    def stop(self, **fields):
        return self.answer("Stop", **fields).get("reason", "")

    def refusal(self, tool, **given):
        answer = self.answer("PreToolUse", **self.call(tool, **given))
        return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def work(self, path="tax.py"):
        self.repo.write(path, (self.repo.root / path).read_text() + "\n# More.\n")
        self.passes()

    def passes(self):
        ran(self)

    def fails(self):
        ran(self, output=failing_run()["output"], exit_code=1)

    def step(self, *arguments):
        return self.repo.ask("cycle", *arguments)

    def receipt(self):
        self.repo.drain()
        return next(each for each in self.step("list")["items"] if each["id"] == self.id)


@pytest.fixture
def agent(shop):  # noqa: F811
    return Player(shop)
