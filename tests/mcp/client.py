"""A host's side of MCP, on the wire."""

import itertools
import json
import subprocess

from tests.support import AGENTIX, Result


def result_of(content, failed):
    result = Result(json.loads(content))
    result.code = int(failed)
    return result


def call(toolbox, name, **arguments):
    """A tool's document, in this process. `code` is 1 for a tool error."""
    done = toolbox.call(name, arguments)
    return result_of(done.content[0].text, done.is_error)


class Client:
    """`agentix mcp` in a process of its own."""

    def __init__(self, folder, *options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*AGENTIX, "mcp", *options], cwd=folder, **pipes)
        self._ids = itertools.count()
        me = {"name": "test", "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=me
        )
        self.send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self.send(id=(id := next(self._ids)), method=method, params=params)
        while (reply := json.loads(self.process.stdout.readline())).get("id") != id:
            pass
        return reply["result"]

    def call(self, name, **arguments):
        done = self.request("tools/call", name=name, arguments=arguments)
        return result_of(done["content"][0]["text"], done["isError"])
