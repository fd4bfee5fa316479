"""Files whose content is never kept, and the commands and output that would show it."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

_NAMES = frozenset(
    ".env .envrc .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .git-credentials "
    ".dockercfg "
    ".dev.vars .vault-token .s3cfg id_rsa id_dsa id_ecdsa id_ed25519 credentials credentials.json "
    ".credentials.json credentials.toml credentials.yml credentials.yaml secrets.json secrets.toml "
    "secrets.yml secrets.yaml kubeconfig application_default_credentials.json".split()
)
_ENDINGS = tuple(".env .pem .key .p12 .pfx .jks .keystore .ppk .kdbx .tfvars .tfstate".split())
_IN_FOLDERS = ("/.ssh/", "/.gnupg/", "/.kube/config", "/.docker/config.json", "/gh/hosts.yml")
_JSON_KEYS = ("service-account", "client_secret_")
_HINTS = (*_NAMES, *_ENDINGS, *_JSON_KEYS, *(folder[1:] for folder in _IN_FOLDERS))
_TEMPLATES = (".example", ".sample", ".template", ".dist", ".pub")
_NOT_FILES = ("process.env", "meta.env", "os.env", "self.env", "self.key", "this.key", "event.key")

# These use a file without printing it.
_QUIET = frozenset("source . ls stat test [ rm touch chmod mv cp wc".split())
_QUIET_FLAGS = ("--env-file", "--envfile", "--exclude")
_MAX_FOLDER = 500
_PRINTS_VARIABLES = (
    r"\b(?:printenv|echo|printf|declare)\b|(?<![\w.])(?:env|set|export)\s*(?:$|[|;&])"
)


class PrivatePaths:
    def __init__(self, denied: Sequence[str] = ()) -> None:
        self._denied = [glob.lower().removeprefix("./").strip("/") for glob in denied]

    def __contains__(self, path: str) -> bool:
        path = "/" + path.replace("\\", "/").lower()
        name = path.rpartition("/")[2]
        if self._denied and any(_matches(path, glob) for glob in self._denied):
            return True
        if name.endswith(_TEMPLATES) or name.endswith(_NOT_FILES):
            return False
        return (
            name in _NAMES
            or name.endswith(_ENDINGS)
            or (name.startswith(".env.") and not name.endswith(".d.ts"))
            or (name.startswith(_JSON_KEYS) and name.endswith(".json"))
            or any(map(path.__contains__, _IN_FOLDERS))
        )

    def shown_by(self, command: str, cwd: str = "") -> str | None:
        """A private file that the command may print or write."""
        used = None
        for part in re.split(r"[;|&\n]+", command):
            words = re.findall(r"[^\s\"'`<>()=:,]+", part)
            if words[:1] == ["cd"] and len(words) == 2:
                cwd = f"{cwd}/{words[1]}"[-_MAX_FOLDER:]
            prints = "/dev/std" in part
            for number, word in enumerate(words):
                if self._names(word, cwd) and (word.lower() != "credentials" or number == 1):
                    quiet = words[0] in _QUIET or words[number - 1] in _QUIET_FLAGS
                    if not quiet or prints:
                        return str(word)
                    used = used or str(word)
        return used if used and re.search(_PRINTS_VARIABLES, command) else None

    def withheld_from(self, output: str) -> str:
        """Output without what a search or a diff shows of private files."""
        if not self._denied and not any(map(output.lower().__contains__, _HINTS)):
            return output
        lines, in_private_diff = output.split("\n"), False
        for number, line in enumerate(lines):
            if line.startswith("diff --git "):
                in_private_diff = line.rpartition(" b/")[2].rstrip('"\r') in self
            elif in_private_diff and line.startswith(("+", "-", " ", "@")):
                lines[number] = "[withheld]"
            elif (found := re.match(r"([^\s:]{1,300}?)(?::|-\d+-)", line)) and found[1] in self:
                lines[number] = f"{found[1]}: [withheld]"
        return "\n".join(lines)

    def _names(self, word: str, cwd: str) -> bool:
        if word in self or word.rstrip("*?") in self:
            return True
        if word.startswith(".") and "*" in word and fnmatchcase(".env", word):
            return True
        if cwd and any(folder in f"/{cwd}/{word}" for folder in _IN_FOLDERS):
            return True
        return bool(self._denied) and "." in word and f"{cwd}/{word}" in self


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore, a glob matches at any depth and covers what is inside a folder."""
    globs = {glob, glob.replace("**/", "")}
    return any(fnmatchcase(path, f"*/{each}{rest}") for each in globs for rest in ("", "/*"))
