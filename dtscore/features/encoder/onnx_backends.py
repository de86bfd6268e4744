"""Encoders on ONNX Runtime: from a published export, or from a graph built from the weights."""

import json
import os
import re
import zlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dtscore.cores import map_on_threads
from dtscore.datasets import replacing
from dtscore.errors import InputError
from dtscore.features.encoder.hub import PinnedFiles
from dtscore.features.encoder.interface import (
    INNER_DEPTHS,
    Batch,
    Encoder,
    equal_length_batches,
    inner_layers,
    normalize,
)
from dtscore.paths import cache_folder

# From token ids (texts x tokens) to the outputs of the last layer and then of the inner layers.
Network = Callable[[np.ndarray], list[np.ndarray]]
_LAYER_OUTPUT = re.compile(r"/encoder/layer\.\d+/output/LayerNorm/Add_1_output_0|last_hidden_state")
_CHECKSUM_BYTES = 4


class _OnnxEncoder(Encoder):
    """A transformer whose sentence vector is the mean of its tokens."""

    def __init__(self, files: PinnedFiles, most_tokens: int) -> None:
        self.name, self.files, self.most_tokens = files.repository, files, most_tokens

    def is_cached(self) -> bool:
        return self.files.are_cached()

    def token_ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def vocabulary(self) -> list[str]:
        ids = self._tokenizer.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def encode(self, texts: Sequence[str]) -> Iterator[Batch]:
        if len(texts) == 0:
            return
        tokens, network = [self.token_ids(text) for text in texts], self._network

        def run(rows: list[int]) -> Batch:
            last, *layers = network(np.array([tokens[row] for row in rows], np.int64))
            return Batch(rows, normalize(last.mean(axis=1)), layers, last)

        # Batches this small keep the cores busier one to a thread than shared among threads.
        yield from map_on_threads(run, equal_length_batches(tokens))

    @abstractmethod
    def _load_network(self) -> Network: ...

    @cached_property
    def _network(self) -> Network:
        return self._load_network()

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        # tokenizers 1.0 changed its API, and sentence-transformers still installs the older one.
        # Both read their settings from this JSON.
        with self.files.reading("tokenizer.json") as path:
            settings = json.loads(path.read_text(encoding="utf-8"))
            settings["padding"] = None
            settings["truncation"]["max_length"] = self.most_tokens
            tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


class PublishedExport(_OnnxEncoder):
    """A BERT that was published in ONNX form, with its inner layers added as outputs."""

    def _load_network(self) -> Network:
        with self.files.reading("onnx/model.onnx") as path:
            session = _session(self._graph(path))

        def network(ids: np.ndarray) -> list[np.ndarray]:
            constant = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return session.run(None, {"input_ids": ids, **constant})

        return network

    def _graph(self, export: Path) -> bytes:
        """It is kept, since importing onnx to edit it takes longer than scoring a small file."""
        kept = cache_folder("encoders") / f"{self.files.revision}.graph"
        with suppress(OSError):
            content = kept.read_bytes()
            checksum, graph = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == _checksum(graph):
                return graph
        graph = _with_inner_layers(export)
        with suppress(InputError), replacing(kept) as draft:  # a full disk need not end the run
            draft.write_bytes(_checksum(graph) + graph)
        return graph


def _with_inner_layers(export: Path) -> bytes:
    import onnx

    model = onnx.load(export, load_external_data=False)
    values = [name for node in model.graph.node for name in node.output]
    layers = list(filter(_LAYER_OUTPUT.fullmatch, values))
    for layer in inner_layers(len(layers)):
        model.graph.output.add(name=layers[layer - 1])
    return model.SerializeToString()


def _checksum(graph: bytes) -> bytes:
    """It covers the depths too, so that a graph which hands out other layers is made again."""
    return zlib.crc32(graph, zlib.crc32(repr(INNER_DEPTHS).encode())).to_bytes(_CHECKSUM_BYTES)


class BuiltGraph(_OnnxEncoder):
    """A BERT or MPNet that was published as safetensors, from which its graph is built."""

    def _load_network(self) -> Network:
        from safetensors import safe_open

        from dtscore.features.encoder.transformer_graph import Transformer

        with self.files.reading("config.json") as path:
            config = json.loads(path.read_text(encoding="utf-8"))
        with self.files.reading("model.safetensors") as path:
            transformer = Transformer(config, safe_open(path, framework="numpy"))
            session = _session(transformer.graph())
        return lambda ids: session.run(None, transformer.inputs(ids))


def _session(graph: bytes) -> Any:
    # ONNX Runtime reports its use to Microsoft unless told not to, and scoring is to be offline.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # older Windows builds ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
