"""Which embedding model a project uses, and fetching it. Nothing else here touches the network.

The files are kept once per user. The choice is in the state folder, which a clone cannot bring.
"""

import json
import os
from enum import StrEnum
from typing import NamedTuple

from agentix import files
from agentix.errors import BadInput
from agentix.project import Project

NAME = "all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_REPOSITORY = f"Xenova/{NAME}"
# The thresholds of recall were measured with exactly these files.
_SHA256 = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_CHOICE = "model.json"
_FETCH = "`agentix init --model`"


class Mode(StrEnum):
    HYBRID = "hybrid"
    LEXICAL = "lexical"
    SEMANTIC = "semantic"


class Choice(NamedTuple):
    wanted: bool = True
    folder: str = ""  # Where the files are, once they have been checked.
    given: bool = False  # The user named the folder.
    problem: str = ""


class Search(NamedTuple):
    mode: Mode
    detail: str  # One line for a person.


def prepare(project: Project, *, wanted: bool | None = None, folder: str | None = None) -> Search:
    """For `init`. With neither argument the earlier choice stands. No network is not an error."""
    earlier = _choice(project)
    if folder is not None:
        choice = Choice(folder=checked(os.path.abspath(folder)), given=True)
    elif wanted is False or (wanted is None and not earlier.wanted):
        choice = Choice(wanted=False)
    elif wanted is None and earlier.given:
        choice = earlier
    else:
        try:
            choice = Choice(folder=download(user_folder()))
        except Exception as error:  # The hub's client raises those of its HTTP library too.
            choice = Choice(problem=f"the download failed ({type(error).__name__})")
    files.replace(os.path.join(project.folder(), _CHOICE), json.dumps(choice).encode())
    return describe(project)


def describe(project: Project) -> Search:
    """For `status`. It reads one small file."""
    if folder := location(project):
        return Search(Mode.HYBRID, f"hybrid: words and {NAME} in {folder}")
    choice = _choice(project)
    if not choice.wanted:
        why = "set up with --no-model"
    elif choice.folder:
        why = f"the model is gone from {choice.folder}"
    else:
        why = choice.problem or "there is no model"
    return Search(Mode.LEXICAL, f"lexical: {why}. {_FETCH} adds search by meaning.")


def location(project: Project) -> str | None:
    """The folder of the model, if this project has one."""
    folder = _choice(project).folder
    there = folder and all(os.path.isfile(os.path.join(folder, name)) for name in _SHA256)
    return folder if there else None


def user_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    return os.path.join(base, "agentix", NAME)


def download(folder: str) -> str:
    """Fetch the files that are missing or damaged. The hub's client draws the progress bar."""
    for name in _faulty(folder):
        from huggingface_hub import hf_hub_download

        files.remove(os.path.join(folder, name))
        hf_hub_download(_REPOSITORY, name, local_dir=folder, token=False)
    return checked(folder)


def checked(folder: str) -> str:
    if faulty := _faulty(folder):
        raise BadInput(
            f"{os.path.join(folder, faulty[0])} is missing, or is not the file of {_REPOSITORY}. "
            f"The folder must hold that model's {TOKENIZER} and {WEIGHTS}."
        )
    return folder


def _faulty(folder: str) -> list[str]:
    from hashlib import sha256

    return [
        name
        for name, digest in _SHA256.items()
        if sha256(files.read(os.path.join(folder, name)) or b"").hexdigest() != digest
    ]


def _choice(project: Project) -> Choice:
    saved = files.read(project.path(_CHOICE))
    return Choice(*json.loads(saved)) if saved else Choice()
