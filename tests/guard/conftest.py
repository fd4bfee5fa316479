import pytest

from agentix.gates.guard.judging import judge_command
from tests.guard import corpus


@pytest.fixture(scope="session")
def shared_shop(tmp_path_factory):
    """For tests that only judge, and so change nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        repo = corpus.shop(tmp_path_factory.mktemp("guard") / "shop")
    repo.configure(guard={"protected": ["migrations/**", "*.lock"]})
    yield repo
    repo.close()


@pytest.fixture
def judge(shared_shop):
    def judged(command, cwd=""):
        judgement = judge_command(shared_shop.workspace, command, cwd)
        # A fault in the guard falls back on a cruder test, which must not be what passes these.
        assert not (shared_shop.state / "trouble" / "guard").exists(), command
        return judgement

    return judged
