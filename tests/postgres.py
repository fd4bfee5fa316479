"""A PostgreSQL cluster of the tests' own, on loopback.

`python -m tests.postgres COMMAND...` gives all of a command's test processes the same one.
"""

import glob
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing

PASSWORD = "tangerine-Harbour-41"


def programs():
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    return found and os.path.dirname(os.path.realpath(found))


class Cluster:
    """Its `url` is of an ordinary role that owns one database."""

    def __init__(self, *, durable=False):
        self.folder = tempfile.mkdtemp(prefix="agentix-pg-")
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self.folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://dev:{PASSWORD}@127.0.0.1:{self.port}/memory"
        self._options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}" + " -F" * (not durable)
        self._run("initdb", "-N", "-E", "UTF8", "--auth-local=trust", "--auth-host=md5", "data")
        self.start()
        self._run(
            *("psql", "-X", "-h", self.folder, "-p", str(self.port), "-d", "postgres"),
            *("-c", f"CREATE ROLE dev LOGIN PASSWORD '{PASSWORD}'"),
            *("-c", "CREATE DATABASE memory OWNER dev"),
        )

    def start(self):
        self._run("pg_ctl", "start", "-w", "-D", "data", "-l", "log", "-o", self._options)

    def stop(self):
        """As if it had crashed."""
        self._run("pg_ctl", "stop", "-w", "-D", "data", "-m", "immediate")

    def close(self):
        if os.path.exists(f"{self.folder}/data/postmaster.pid"):
            self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [os.path.join(programs(), program), *arguments],
            cwd=self.folder,
            user=self._user,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    if not programs():  # The tests that need it say so.
        sys.exit(subprocess.call(sys.argv[1:]))
    with closing(Cluster()) as cluster:
        shared = os.environ | {"AGENTIX_TEST_POSTGRES": cluster.url}
        sys.exit(subprocess.call(sys.argv[1:], env=shared))
