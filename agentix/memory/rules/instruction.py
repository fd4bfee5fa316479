"""A standing instruction in the user's own prompt, word for word."""

import re
from collections.abc import Iterator

from agentix.activity import Activity, Type
from agentix.hosts.contract import SENT_BACK
from agentix.memory.finding import Finding, Kind
from agentix.memory.rules import wording

_CUE = re.compile(r"(?i)always|ever\b|from now|going forward|remember|future")
_STANDING = re.compile(
    r"(?i)(?:(?:and|also|but|oh|ok|okay|btw|note|important|rule|please|one more thing"
    r"|(?:in|for) (?:this|our) (?:repo|repository|project|codebase))[,:]? )*"
    r"(?:(?:when|whenever|before|after|if|for|in) [^,]{3,80}, )?(?:please )?"
    r"(?:(?:(?:we|you (?:should|must)|we (?:should|must)) )?"
    r"(?:always|never(?: ever)?|do(?:n.t| not) ever)"
    r" (?P<verb>[\w`'\u2019-]+)[ ,]\s*\S"
    r"|(?:from now on|going forward|in (?:the )?future)[,:]? (?!it |this |I |they )\S+ \S"
    r"|remember(?: that| to| this:|[:,]) (?P<fact>\S+) \S+ \S"
    r"|(?!I |it |this |that |the |they )\S.{8,} from now on[.!]?$)"
)
# What follows "always" in a complaint or a story, and never in an order.
_NO_ORDER = re.compile(
    r"(?i)(?:mind|seen|had|been|heard|thought|got|knew|saw|was|were|did|said|made|felt|the|an?|so"
    r"|too|in|on|at|again|before|gonna|good|nice|happy|null|true|false|empty|\d+"
    r"|\w+[^se]s|\w+[^s]es|\w+[^e]ed|\w{3,}ing)"
)
_ORDERS = frozenset("embed focus bring alias".split())
_FOR_NOW = re.compile(
    r"(?i)\b(?:for now|right now|for the moment|this time|today|never ?mind|yet(?= *(?:[,;.!]|$))"
    r"|(?:in|for|during) this (?:task|session|conversation|pr|fix|change|commit|bug|ticket|one))\b"
)
_JOINT = re.compile(r"(?i)(?:[,;]| [-\u2013\u2014]+)? (?:and|but) |; | [-\u2013]+ | ?\u2014 ?")
# After other words, "never finish" may be about them. These two leave no doubt that it is an order.
_ACKNOWLEDGEMENT = re.compile(
    r"(?i)(?:(?:thanks?|thx|you|ok|okay|yes|yep|lgtm|good|great|nice|cool|perfect|fine|better|work"
    r"|job|(?:(?:it|this|that) )?(?:looks|works|worked)|(?:that.s|this is)|all|much|to me)\b\W*)+"
)
_SURELY_AN_ORDER = re.compile(r"(?i)from now on|going forward|please |you (?:should|must) ")
_PROHIBITION = re.compile(r"(?i)(?:please )?(?:do(?:n.t| not)|never ?mind) ")
_ENCLOSED = re.compile(
    r'(?s)(```|~~~|""").*?(?:\1|\Z)|<([A-Za-z][\w-]{0,40})\b[^>\n]{0,200}>.*?</\2>'
)
_INTRODUCES_PASTE = re.compile(
    r"(?i)\b(?:says?|said|wrote|writes|reads|here(?:.s| is| are)|following|below|past(?:e|ed|ing)"
    r"|logs?|output|error|readme|docs?|e-?mail|message|article|text|issue|ticket|comment|review"
    r"|translate|summari[sz]e|proofread|rewrite|this)\b[^.:\n]{0,80}:(?=\s|$)"
)
_OWN_LIST = re.compile(r"(?i)\b(?:rules?|remember|from now on|in this (?:repo|project))\b")
_QUOTED = re.compile(r'"[^"\n]*"|\u201c[^\u201d]*\u201d')
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)\s+")
_LONGEST_TYPED = 2000
_MAX_SENTENCE = 300
_MAX_PER_PROMPT = 8


def instructions(activity_id: int, activity: Activity) -> Iterator[Finding]:
    """A subagent's prompt is another agent's words, and a gate's is our own."""
    if activity.type is not Type.PROMPT or activity.agent or SENT_BACK in activity.text[:100]:
        return
    if not _CUE.search(activity.text):
        return
    orders = dict.fromkeys(filter(None, map(_order_in, _sentences(_typed(activity.text)))))
    for text in list(orders)[:_MAX_PER_PROMPT]:
        yield wording.said(Kind.RULE, text, activity_id, activity)


def _typed(prompt: str) -> str:
    """Without what was pasted. Nothing marks where a paste ends, so all after its start goes."""
    text = _ENCLOSED.sub("\n", prompt[: 10 * _LONGEST_TYPED]).strip()
    if len(text) > _LONGEST_TYPED:
        text = text[:_LONGEST_TYPED].partition("\n\n")[0].rpartition(".")[0]
    for found in _INTRODUCES_PASTE.finditer(text):
        if not _OWN_LIST.search(text[max(found.start() - 12, 0) : found.end()]):
            return text[: found.start()].rpartition(".")[0]
    heading = re.search(r"(?m)^(?:#{1,6} |---+$|From: |Traceback )", text)
    return text[: heading.start()] if heading else text


def _sentences(text: str) -> Iterator[str]:
    # A line that goes on in lower case was wrapped.
    for line in re.sub(r"(?<=[a-z,])\n(?=[a-z])(?!always|never)", " ", text).split("\n"):
        if line.startswith((">", "    ", "\t")):
            continue
        line = re.sub(r"^\s*(?:[-*]|\d+[.)]) +", "", line).strip()
        quotes = [found.span() for found in _QUOTED.finditer(line)]
        ends = [
            found.end()
            for found in _SENTENCE_END.finditer(line)
            if not any(start < found.start() < end for start, end in quotes)
        ]
        for start, end in zip([0, *ends], [*ends, len(line)], strict=True):
            yield line[start:end].strip()


def _order_in(sentence: str) -> str | None:
    """The sentence or the clauses of it that give a standing order."""
    if len(sentence) > _MAX_SENTENCE or sentence.rstrip("!)").endswith(("?", ":")):
        return None
    joints = list(_JOINT.finditer(_QUOTED.sub(lambda quote: "_" * len(quote[0]), sentence)))
    if joints and _PROHIBITION.match(last := sentence[joints[-1].end() :]):
        sentence = sentence[: joints.pop().start()] if _FOR_NOW.search(last) else sentence
    clauses = (
        sentence[joint.end() :]
        for joint in joints
        if _ACKNOWLEDGEMENT.fullmatch(sentence[: joint.start()])
        or _SURELY_AN_ORDER.match(sentence, joint.end())
    )
    return next(filter(_is_standing, (sentence, *clauses)), None)


def _is_standing(sentence: str) -> bool:
    found = _STANDING.match(sentence)
    if not found or sentence[0] in '"\u201c' or _FOR_NOW.search(sentence):
        return False
    verb = (found["verb"] or "").lower()
    if (found["fact"] or "").lower() in ("when", "time", "what", "how", "bug"):
        return False
    return verb in _ORDERS or not _NO_ORDER.fullmatch(verb)
