"""Everything that `agentix.toml` can say."""

from agentix.settings import pipeline
from agentix.settings.section import Section


class Settings(Section):
    """Settings of agentix for one repository."""

    worker: pipeline.Worker = pipeline.Worker()
    queue: pipeline.Queue = pipeline.Queue()
    retention: pipeline.Retention = pipeline.Retention()
    privacy: pipeline.Privacy = pipeline.Privacy()
