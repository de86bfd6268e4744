"""Reading GloVe and word2vec files, for which alone gensim is needed."""

import codecs
import sys
import zipfile
import zlib
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from tqdm import tqdm

from dtscore.errors import InputError

DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error)
_LONGEST_LINE = 100_000  # bytes; a binary file may have no line break for megabytes


def import_gensim() -> ModuleType:
    """gensim is an extra, since it has no wheel for the newest Python, and slow to import."""
    try:
        import gensim
    except ImportError as error:
        remedy = "Install it with: pip install gensim"
        if sys.version_info >= (3, 14):
            remedy += " (if that fails for want of a compiler, use Python 3.11 to 3.13)"
        raise InputError(
            "Reading a file of word vectors needs gensim, which the extra `vectors` brings. "
            f"{remedy}"
        ) from error
    return gensim


def read_vectors(path: Path, binary: bool, scratch: Path) -> tuple[list[str | None], np.ndarray]:
    """The words and their vectors. A word that the file lists twice leaves a None at the end."""
    import_gensim()
    try:
        unpacked = _unzipped(path, scratch) if path.suffix == ".zip" else path
        with tqdm(desc=f"Converting {path.name}", unit="word", mininterval=1) as bar:
            loaded = _reader(bar).load_word2vec_format(
                str(unpacked),
                binary=binary,
                no_header=not _has_header(unpacked, binary),
                encoding="utf-8-sig",
            )
    except MemoryError as error:
        raise InputError(
            f"There is not enough memory to convert {path.name}, which is read whole once. "
            "Close other programs, or choose a smaller space."
        ) from error
    except (ValueError, EOFError, OSError, *DAMAGED_ARCHIVE) as error:
        raise InputError(
            f"{path.name} cannot be read as word vectors: {error}. Give a GloVe or word2vec "
            "file: UTF-8, a word on every line and no blank line, or binary with .bin in its name."
        ) from error
    return loaded.index_to_key, loaded.vectors


def _unzipped(path: Path, scratch: Path) -> Path:
    with zipfile.ZipFile(path) as archive:
        if len(members := archive.namelist()) != 1:
            raise ValueError(f"it holds {len(members)} files; unpack the one you want")
        return Path(archive.extract(members[0], scratch))


def _has_header(path: Path, binary: bool) -> bool:
    """word2vec files begin with their numbers of words and dimensions; GloVe files do not."""
    with import_gensim().utils.open(str(path), "rb") as file:
        first = file.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8).split()
    if len(first) == 2 and all(part.isdigit() for part in first):
        return True
    if binary or len(first) < 3:
        raise ValueError("its first line is neither a header nor a word with its vector")
    return False


def _reader(bar: tqdm) -> Any:
    """gensim's KeyedVectors, made to count each word that it reads on a progress bar."""
    base: Any = import_gensim().models.KeyedVectors

    class CountingVectors(base):
        def add_vector(self, key: str, vector: np.ndarray) -> int:
            bar.total = len(self.vectors)
            bar.update()
            return super().add_vector(key, vector)

    return CountingVectors
