"""Whether a cure that was offered helped or harmed. One that was not tried did neither."""

from collections.abc import Iterator
from typing import NamedTuple

from agentix.checks import signature
from agentix.memory import hunks, playbook
from agentix.memory.history import History


class Trial(NamedTuple):
    node_id: str
    source: str  # The conversation, which counts once, by its latest word.
    at: float
    helped: bool


def trials(history: History) -> Iterator[Trial]:
    """A cure was tried if its lines are among those changed since it was shown."""
    for episode in history.episodes if history.offers else ():
        for check, failures in episode.sightings:
            if not (offer := history.offers.get(check.at)):
                continue
            made = hunks.marks(history.hunks(check, episode.latest) or ())
            for id, fix in offer.fixes.items():
                about = signature.of_test(failures[0]) in fix["tests"]
                if about and fix["lines"] and made.issuperset(fix["lines"]):
                    source = playbook.conversation_source(offer.host, offer.session)
                    yield Trial(id, source, episode.latest.at, episode.cleared)
