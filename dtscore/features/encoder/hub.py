"""An encoder's files on Hugging Face, downloaded once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dtscore.errors import InputError


@dataclass(frozen=True)
class PinnedFiles:
    """Some files of one revision of a repository. Their sizes show when one is cut short."""

    repository: str
    revision: str
    sizes: dict[str, int]  # in bytes, by file name

    def are_cached(self) -> bool:
        return all(self._is_whole(name) for name in self.sizes)

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """The file's path. A failure to parse it within the block is reported as damage."""
        if not self._is_whole(name):
            self._download(name)
        path = self._cached(name)
        if path is None or not self._is_whole(name):
            raise self._unavailable("the file that arrived is incomplete")
        try:
            yield path
        except MemoryError:
            raise
        except Exception as error:  # each parser has errors of its own, some a bare Exception
            if "alloc" in str(error).lower():  # how native libraries run out of memory
                raise MemoryError(str(error)) from error
            raise InputError(
                f"A file of the encoder {self.repository} is damaged. Delete {path.resolve()}, "
                "and it will be downloaded again."
            ) from error

    def _cached(self, name: str) -> Path | None:
        return cached_file(self.repository, name, self.revision)

    def _is_whole(self, name: str) -> bool:
        path = self._cached(name)
        return path is not None and path.stat().st_size == self.sizes[name]

    def _download(self, name: str) -> None:
        from huggingface_hub import hf_hub_download

        cut_short = self._cached(name) is not None
        try:
            hf_hub_download(self.repository, name, revision=self.revision, force_download=cut_short)
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            cause = f"its {name} is incomplete; " if cut_short else ""
            raise self._unavailable(cause + type(error).__name__) from error

    def _unavailable(self, cause: str) -> InputError:
        megabytes = round(sum(self.sizes.values()) / 1e6, -1)
        return InputError(
            f"The encoder {self.repository} ({megabytes:.0f} MB) could not be downloaded from "
            f"Hugging Face ({cause}). Connect to the internet once, or copy the Hugging Face "
            "cache from a computer that has it and point HF_HOME at the copy."
        )


def cached_file(repository: str, name: str, revision: str | None = None) -> Path | None:
    """Where the Hugging Face cache holds the file, if it does."""
    from huggingface_hub import try_to_load_from_cache

    try:
        path = try_to_load_from_cache(repository, name, revision=revision)
    except ValueError:  # not a name that the hub could hold
        return None
    return Path(path) if isinstance(path, str) else None
