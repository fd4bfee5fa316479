"""The `aa:` cycle, in a conversation."""

from agentix.respond.event import Advisers

ADVISERS: Advisers = {}
