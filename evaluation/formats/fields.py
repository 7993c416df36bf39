"""The names that columns, keys and tags go by in the field's files, most telling first."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

Names = Mapping[str, Sequence[str]]


def _names(**roles: str) -> Names:
    return {role: tuple(names.split()) for role, names in roles.items()}


_TOPIC_IDS = "qid queryid topicid topicnumber topicnum topicno querynumber queryno questionid taskid"

TOPIC = _names(
    id=f"id {_TOPIC_IDS} identifier number num no nr номер ид код topic",
    title="title topictitle query querytext text topictext question content contents name topic "
    "запрос текстзапроса заголовок название тема вопрос текст",
    description="description desc question описание",
    narrative="narrative narr пояснение",
)
# `pid` outranks `docid`, which passages share. So does `docno`: beside it, `docid` is a position in Terrier's index.
DOCUMENT = _names(
    id="id pid passageid docno docid documentid corpusid corduid identifier ид номер",
    title="title headline заголовок название",
    text="text contents passage segment body content abstract documenttext doctext passagetext document doc текст",
    html="html",
    url="url docurl link адрес ссылка",
)
PAIR = _names(
    topic=f"{_TOPIC_IDS} categoryid topic query category class тема запрос рубрика",
    document="pid passageid docno docid documentid corpusid documentnumber did document doc passage документ",
)
RUN = {**PAIR, **_names(score="score similarity sim rsv вес", rank="rank position ранг", tag="tag runtag runid run")}
QRELS = {
    **PAIR,
    **_names(
        grade="grade relevance rel judgment judgement label relevancegrade relevancescore relevant qrel rating score "
        "оценка релевантность",
        subtopic="subtopic subtopicid intent intentid iteration iter",
        stratum="stratum",
        assessor="assessor assessorid annotator judge асессор",
    ),
}


def qrels_names(subtopics: bool) -> Names:
    """A column of subtopics is read only when it is asked for, as it may hold an iteration or a round."""
    return {role: labels for role, labels in QRELS.items() if subtopics or role != "subtopic"}


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """`Topic ID`, `topic_id` and `topic-id` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_roles(labels: Sequence[str], names: Names) -> dict[str, int]:
    """The position of the label that best fills each role. No label fills two."""
    ordered = sorted(enumerate(labels), key=lambda label: not label[1].startswith("_"))  # `_id` outranks `id`.
    plain = [(position, _plain(label[:60])) for position, label in ordered]
    found: dict[str, int] = {}
    for role, wanted in names.items():
        matches = [(wanted.index(name), at) for at, name in plain if name in wanted and at not in found.values()]
        if matches:
            found[role] = min(matches, key=lambda match: match[0])[1]
    return found


def repeated_label(labels: Sequence[str], roles: Mapping[str, int]) -> str | None:
    """A label in use that stands twice, so that nothing says which of the two is meant."""
    cleaned = [label.strip().casefold() for label in labels]
    return next((labels[at] for at in roles.values() if cleaned.count(cleaned[at]) > 1), None)
