"""The guard, before a tool runs."""

from agentix.respond.event import Advisers

ADVISERS: Advisers = {}
