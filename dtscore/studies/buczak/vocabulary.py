"""How much of a data set's vocabulary a semantic space knows."""

from collections import Counter

import pandas as pd

from dtscore.errors import InputError, option
from dtscore.features.spaces import Space
from dtscore.features.text import segmented_words

_WORDS_LISTED = 12


def check_example(space: Space, prompt: str) -> None:
    """The default example is English, and no option for reading a file can rename its prompt."""
    if not space.readable_prompt(prompt):
        raise InputError(
            f"The space {space.name} knows no word of the example's prompt {prompt!r}. Set "
            f"{option('example_prompt')} and {option('example_response')} to words that it knows."
        )


def coverage(space: Space, table: pd.DataFrame) -> pd.DataFrame:
    """One row, with the shares of all words and of distinct words that the space knows."""
    counts, missing = _word_counts(table), _missing_counts(space, table)
    row = {
        "space": space.name,
        "words": counts.total(),
        "share_known": 1 - missing.total() / max(counts.total(), 1),
        "distinct_words": len(counts),
        "share_distinct_known": 1 - len(missing) / max(len(counts), 1),
        "responses_without_known_word": sum(not space.rows(text) for text in table["response"]),
    }
    return pd.DataFrame([row])


def missing_words(space: Space, table: pd.DataFrame) -> pd.DataFrame:
    """One row, with the commonest unknown words and their counts."""
    commonest = _missing_counts(space, table).most_common(_WORDS_LISTED)
    listed = [f"{word} ({count})" for word, count in commonest]
    return pd.DataFrame({"missing_words": [", ".join(listed) or "none"]})


def _word_counts(table: pd.DataFrame) -> Counter[str]:
    return Counter(word for text in table["response"] for word in segmented_words(text))


def _missing_counts(space: Space, table: pd.DataFrame) -> Counter[str]:
    return Counter({w: n for w, n in _word_counts(table).items() if space.row(w) is None})
