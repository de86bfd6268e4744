"""The models that come with dtscore. It is apart from `scoring` so that `--help` stays quick."""

from typing import NamedTuple


class ShippedModel(NamedTuple):
    task: str
    english: bool  # otherwise it is for every other language
    download: int  # of its encoder, in megabytes
    purpose: str


# The first that fits a task and a language is their default.
MODELS = {
    "aut-english": ShippedModel("uses", True, 90, "alternate uses in English"),
    "aut-english-large": ShippedModel("uses", True, 530, "English uses, more accurately"),
    "aut-english-1": ShippedModel("uses", True, 90, "English uses, as in version 0.1"),
    "aut-multilingual": ShippedModel("uses", False, 480, "alternate uses in other languages"),
    "instances-english": ShippedModel("instances", True, 90, "instances in English"),
    "consequences-english": ShippedModel("consequences", True, 90, "consequences in English"),
    "completion-english": ShippedModel("completion", True, 90, "sentence completions in English"),
}


def models_table() -> list[tuple[str, str, str]]:
    """A heading, and a row for each shipped model."""
    rows = [(name, each.purpose, f"{each.download} MB") for name, each in MODELS.items()]
    return [("model", "scores", "download"), *rows]
