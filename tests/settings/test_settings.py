import pytest

from agentix import settings
from agentix.errors import BadInput


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[queue]\nlease_seconds = -5",
            "agentix.toml: [queue] lease_seconds must be above 0, got -5",
        ),
        (
            "[queue]\nlease_second = 5",
            "[queue] lease_second is not a setting. Did you mean lease_seconds?",
        ),
        ("[qeue]", "[qeue] is not a setting. Did you mean queue?"),
        ("[worker]\nautostart = 'no'", "[worker] autostart must be true or false, got 'no'"),
        ("[queue]\nlease_seconds = nan", "[queue] lease_seconds must be a finite number"),
        ("queue = 3", "[queue] must be a table"),
        ("[queue\n", "line 1"),
    ],
)
def test_a_mistake_is_named(repo, text, message):
    repo.write("agentix.toml", text)
    with pytest.raises(BadInput) as error:
        settings.load(repo.project)
    assert message in str(error.value)


def test_a_file_saved_on_windows_reads_like_any_other(repo):
    repo.write("agentix.toml", "\ufeff# café\r\n\r\n[queue]\r\ncapacity = 7\r\n")
    assert settings.load(repo.project).queue.capacity == 7


def test_a_typo_does_not_switch_privacy_rules_off(repo):
    repo.write("agentix.toml", "[privacy]\ndeny_paths = ['a']\n[queue]\nnope = 1")
    assert settings.load_leniently(repo.project).settings.privacy.deny_paths == ["a"]
    repo.write("agentix.toml", "[privacy\n")
    loaded = settings.load_leniently(repo.project)
    assert loaded.error
    assert loaded.settings.privacy.deny_paths == ["a"]


def test_a_damaged_copy_is_made_again(repo):
    with open(repo.project.cache("settings.json"), "w") as copy:
        copy.write("[1")
    assert settings.load(repo.project).worker.autostart is False
