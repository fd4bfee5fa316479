"""One module per host, which turns its payloads into activities and answers into its shape."""

from agentix.hosts import claude
from agentix.hosts.contract import Host

HOSTS: dict[str, Host] = {"claude": claude}
