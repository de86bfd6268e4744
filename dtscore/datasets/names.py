"""What the field calls its columns."""

import re
from collections.abc import Container
from itertools import pairwise

# In order of preference, as `key` spells them.
PARTICIPANT = (
    *(
        person + ending
        for person in ("participant", "subject", "respondent", "person", "student", "user", "subj")
        for ending in ("", "id", "code", "number", "no", "nr")
    ),
    *("foruserid", "pid", "ppn", "prolificpid", "prolificid", "workerid", "id", "responseid"),
)
# These number the rows as often as the people.
ANY_ID = ("id", "responseid")
PROMPT = ("prompt", "item", "object", "task", "stimulus", "cue", "objectname", "itemname")
RESPONSE = (
    *("response", "responses", "idea", "ideas", "answer", "answers", "use", "uses"),
    *("responsetext", "ideatext", "ideacontent", "answertext", "originalresponse", "text"),
)

RATER = {"rater", "coder", "judge"}
_RATING = {"rating", "ratings", "score"}
_QUALITY = {"originality", "orig", "creativity", "novelty"}
_AVERAGE = {"average", "avg", "mean", "median"}
_NO_RATING = {
    *("sd", "std", "var", "sum", "total", "diff", "min", "max", "count", "agreement", "id"),
    *("name", "comment", "comments", "note", "notes", "time", "date", "rt", "confidence"),
}
_CODE = re.compile(r"(?:[a-z]|qid|item|task|prompt|object|obj|aut|question|trial)?\d*")


def key(name: str) -> str:
    """A name without its case, spaces, punctuation, or the "(2)" of a repeated name."""
    return re.sub(r" \(\d+\)$|[\W_]", "", name).casefold()


def tokens(name: str) -> list[str]:
    """The words and numbers of a name.

    >>> tokens("J1_meanRating")
    ['j', '1', 'mean', 'rating']
    """
    return re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def rated_quality(name: str) -> str | None:
    """What one rater's column rates ("" if it does not say), or None if it is no rater's.

    >>> [rated_quality(name) for name in ("J1_Rating", "utility_rater01", "rater_mean")]
    ['', 'utility', None]
    """
    words = tokens(name)
    if (_AVERAGE | _NO_RATING).intersection(words):
        return None
    for marks in (RATER, {"j", "r"}, {"rating"}, _QUALITY):
        for at, (word, who) in enumerate(pairwise(words)):
            if word in marks and (who.isdigit() or (word in RATER and len(who) <= 2)):
                rest = words[: at + (word in _QUALITY)] + words[at + 2 :]
                return " ".join(word for word in rest if word not in _RATING)
    # Nothing tells rater_anna and rater_ben from rater_novelty and rater_utility.
    return " ".join(words) if RATER.intersection(words) and len(words) > 1 else None


def is_overall_rating(name: str) -> bool:
    """Whether a column may hold the only rating, or the raters' average."""
    words = set(tokens(name)) - RATER
    return bool(words) and words <= _RATING | _QUALITY | _AVERAGE


def is_human_rating(name: str) -> bool:
    """Whether a column is `human_rating` or one rater's `human_rating_NAME`."""
    return tokens(name)[:2] == ["human", "rating"]


def is_code(prompt: str) -> bool:
    """Whether a prompt is a bare code, such as 3 or Q2, that says nothing about the object."""
    return bool(_CODE.fullmatch(key(prompt)))


def free_name(name: str, taken: Container[str]) -> str:
    """The name for a column of ours that leaves the user's columns alone."""
    while name in taken:
        name = f"dtscore_{name}"
    return name
