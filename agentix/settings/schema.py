"""Everything that `agentix.toml` can say."""

from agentix.settings import pipeline
from agentix.settings.code import Code
from agentix.settings.frontend import Frontend
from agentix.settings.gates import Checks, Gates
from agentix.settings.guard import Guard
from agentix.settings.mcp import Mcp
from agentix.settings.memory import Memory
from agentix.settings.recall import Recall
from agentix.settings.section import Section
from agentix.settings.work import Work


class Settings(Section):
    """Settings of agentix for one repository."""

    worker: pipeline.Worker = pipeline.Worker()
    queue: pipeline.Queue = pipeline.Queue()
    retention: pipeline.Retention = pipeline.Retention()
    privacy: pipeline.Privacy = pipeline.Privacy()
    mcp: Mcp = Mcp()
    code: Code = Code()
    memory: Memory = Memory()
    recall: Recall = Recall()
    guard: Guard = Guard()
    checks: Checks = Checks()
    gates: Gates = Gates()
    work: Work = Work()
    frontend: Frontend = Frontend()
