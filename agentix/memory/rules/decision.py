"""A decision that somebody announced as one."""

import re
from collections.abc import Iterator

from agentix.activity import Activity, Type
from agentix.memory.finding import Finding, Kind
from agentix.memory.rules import wording

_ANNOUNCED = re.compile(r"(?m)^(?:[-*] )?\**Decision\**:\** +(\S.{9,})$")
_MAX_PER_MESSAGE = 5


def decisions(activity_id: int, activity: Activity) -> Iterator[Finding]:
    if activity.type is Type.DECISION:
        texts = [activity.text]
    elif activity.type in (Type.PROMPT, Type.STOP):
        texts = _ANNOUNCED.findall(activity.text)[:_MAX_PER_MESSAGE]
    else:
        return
    for text in filter(None, map(str.strip, texts)):
        yield wording.said(Kind.DECISION, text, activity_id, activity)
