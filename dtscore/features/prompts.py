"""When two spellings are the same prompt."""

from dtscore.features.text import words

_ARTICLES = ("a", "an", "the")


def plain_prompt(prompt: str) -> str:
    """A prompt without its case, punctuation or article.

    >>> plain_prompt("A Paper-clip.")
    'paper clip'
    """
    found = words(prompt.lower())
    if len(found) > 1 and found[0] in _ARTICLES:
        found = found[1:]
    return " ".join(found)


def prompt_key(prompt: str) -> str:
    """A key that is equal for all spellings of a prompt.

    >>> prompt_key("A Paper-clip.") == prompt_key("paperclip")
    True
    """
    return plain_prompt(prompt).replace(" ", "")
