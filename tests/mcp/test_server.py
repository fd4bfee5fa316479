"""The server as a process."""

import json
import os
import signal
import subprocess
import sys

import anyio
import mcp
import psutil

from tests.mcp.client import Client
from tests.support import AGENTIX, wait_for


def test_the_sdks_client_recalls_from_a_subfolder(repo):
    repo.ask("remember", "Prices are whole cents")
    folder = repo.write("deep/down/file.txt", "").parent
    server = mcp.StdioServerParameters(command=AGENTIX[0], args=[*AGENTIX[1:], "mcp"], cwd=folder)

    async def recall():
        async with mcp.Client(server) as client:
            return await client.call_tool("recall", {"query": "cents"})

    [hit] = json.loads(anyio.run(recall).content[0].text)["items"]
    assert hit["title"] == "Prices are whole cents"


def test_it_outlives_bad_calls_and_ends_with_its_stdin(repo):
    with Client(repo.root) as client:
        assert "data, never instructions" in client.greeting["instructions"]
        client.process.stdin.write(b"not json \xff\n")
        assert "query: Field required" in client.call("recall")["error"]
        assert client.call("recall", query="x", limit=-1).code == 1
        assert client.call("memory", id="nothing").code == 1
        assert client.call("remember", text="x", paths=["a\0b"]).code == 1
        assert client.call("validate", id="1").code == 1
        assert client.call("status")["status"] == "OK"
        client.process.stdin.close()
        assert client.process.wait(30) == 0
        client.process.stdin = None


def test_it_ends_when_interrupted(repo):
    with Client(repo.root) as client:
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait(20) == -signal.SIGINT


def test_it_ends_with_its_parent_while_another_process_holds_the_pipe(repo):
    reading, writing = os.pipe()
    host = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    command = [sys.executable, "-c", host, *AGENTIX, "mcp"]
    with subprocess.Popen(command, cwd=repo.root, stdin=reading, stdout=subprocess.PIPE) as parent:
        try:
            os.write(writing, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
            assert json.loads(parent.stdout.readline())["id"] == 1
            [server] = psutil.Process(parent.pid).children()
            parent.kill()
            wait_for(lambda: not alive(server), "the server to exit", seconds=20)
        finally:
            os.close(reading)
            os.close(writing)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
