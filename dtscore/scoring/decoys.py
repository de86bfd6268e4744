"""Made-up non-answers, from which the scorer learns what one looks like."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from dtscore.features.encoder import vocabulary
from dtscore.features.text import words
from dtscore.scoring.task import Task

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_BEFORE, _AFTER = (
    ("", "", "", "sorry, ", "um ", "honestly ", "well "),
    ("", "", "", ".", "!", " lol", " sorry"),
)


def make_decoys(
    prompts: Sequence[str], responses: Sequence[str], encoder: str, task: Task
) -> list[str]:
    """One for each prompt: gibberish, a remark, or a salad of the responses' or any words."""
    random = np.random.default_rng(0)
    running = [word for response in responses for word in words(response.lower())] or ["a"]
    tokens = [token for token in vocabulary(encoder) if token.isalpha() and len(token) > 3]
    pools = (running, sorted(set(running)), tokens or running)

    def pick(options: Sequence[str]) -> str:
        return options[int(random.integers(len(options)))]

    def gibberish() -> str:
        keys = pick([*_KEYBOARD, ascii_lowercase, ascii_lowercase])
        return "".join(pick(keys) for _ in range(random.integers(3, 11)))

    def decoy(kind: int, prompt: str) -> str:
        if kind == 0 or (kind == 1 and not task.remarks):
            return " ".join(gibberish() for _ in range(random.choice([1, 1, 2, 3])))
        if kind == 1:
            return pick(_BEFORE) + pick(task.remarks).replace("{}", prompt) + pick(_AFTER)
        # Two words drawn at random often make a use; so do three everyday ones.
        size = random.integers(5, 12) if kind == 2 else random.integers(3, 8)
        return " ".join(pick(pools[kind - 2]) for _ in range(size))

    return [decoy(row % 5, prompt) for row, prompt in enumerate(prompts)]
