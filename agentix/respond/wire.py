"""How a hook's client and the responder talk. Importing more here slows every hook.

1. The responder greets a connection with its version.
2. Only then does the client send its request. A client that gave up waiting has sent nothing, so
   a frozen responder that wakes finds nothing to do twice.
3. The responder beats while it works. So a slow request is waited for, and a frozen one is not.
4. It sends the answer, or closes the connection to make the client do the work.
"""

import _socket
import os

from agentix import __version__

# The socket is in the state folder. Both ends name it from there, as a socket's path must be short.
SOCKET = "responder.sock"
GREETING = f"agentix {__version__} wire 1\n".encode()
BEAT = b"."
BEAT_SECONDS = 0.2
# Reading a larger one would hold the responder's interpreter, and so everybody else's hook.
MAX_REQUEST_BYTES = 1_000_000

_GREETING_SECONDS = 0.1
_SILENCE_SECONDS = 5 * BEAT_SECONDS
_LENGTH_BYTES = 4  # The first is never a BEAT, as that would mean 770 MB.


def pack(host: str, at: float, nonce: str, folder: str, payload: bytes) -> bytes:
    """All that a hook's process knows. No field but the last is empty or holds a NUL."""
    variables = (f"{name}={value}" for name, value in os.environ.items())
    return os.fsencode("\0".join([host, repr(at), nonce, folder, *variables, "\0"])) + payload


def unpack(request: bytes) -> tuple[str, float, str, str, dict[str, str], bytes]:
    head, _, payload = request.partition(b"\0\0")
    host, at, nonce, folder, *variables = os.fsdecode(head).split("\0")
    environment = dict(variable.partition("=")[::2] for variable in variables)
    return host, float(at), nonce, folder, environment, payload


def send(connection: _socket.socket, message: bytes) -> None:
    connection.sendall(len(message).to_bytes(_LENGTH_BYTES) + message)


def receive(connection: _socket.socket) -> bytes | None:
    """One whole message, or None if the other end closed before that."""
    data = b""
    while len(data) < _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES]):
        if not (more := connection.recv(1 << 16)):
            return None
        data = data + more if data else more.lstrip(BEAT)
    return data[_LENGTH_BYTES:]


def ask(state: str, request: bytes) -> bytes | None:
    """The responder's answer, or None if there will be none. Changes the current folder."""
    if os.name != "posix" or len(request) > MAX_REQUEST_BYTES:
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        os.chdir(state)
        folder = os.stat(".")
        if folder.st_uid != os.geteuid() or folder.st_mode & 0o022:
            return None  # Another user could have put a socket here.
        connection.settimeout(_GREETING_SECONDS)
        connection.connect(SOCKET)
        if connection.recv(len(GREETING)) != GREETING:
            return None
        connection.settimeout(_SILENCE_SECONDS)
        send(connection, request)
        return receive(connection)
    except OSError:
        return None
    finally:
        connection.close()
