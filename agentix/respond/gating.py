"""The gates that answer a hook."""

from agentix.respond.event import Advisers

ADVISERS: Advisers = {}
