"""A sentence encoder, run on this machine by ONNX Runtime."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rotcore.base.arrays import Floats, unit_rows
from rotcore.base.computation import Computation
from rotcore.base.errors import RotcoreError
from rotcore.base.progress import Progress, silent

ENCODING = Computation("encoding")

BATCH_TOKENS = 1024
"""The most tokens that the encoder is given at once, which bounds the memory that it takes."""
CHARACTERS_A_TOKEN = 40
"""No token is this long, so a long text can safely be cut before it is split into tokens."""
POOLED = "sentence_embedding"
"""The name of the output of a graph that does its own pooling."""
POOLINGS = {
    "mean": lambda states: states.mean(axis=1),
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}
TEXTS_BETWEEN_REPORTS = 1000
"""Work can be cancelled only when it reports progress, so splitting into tokens reports too."""
LOG_ONLY_FATAL = 4
"""ONNX Runtime's quietest level of logging. Its errors reach the user as exceptions anyway."""


@dataclass(frozen=True)
class Recipe:
    """How a model's makers turn a text into its vector."""

    graph: str
    most_tokens: int
    pooling: str = "mean"
    """A key of `POOLINGS`, or `POOLED` if the graph pools the tokens itself."""
    prefix: str = ""
    lowercase: bool = False


@dataclass(frozen=True)
class Encoded:
    vectors: Floats
    cut: int
    """How many texts were longer than the encoder reads."""


def _runtime_without_telemetry() -> Any:
    """Return the onnxruntime module. Nothing else in rotcore may import it."""
    # Importing it starts an uploader and stores a device id, unless this is set by then.
    if not os.environ.get("ORT_DISABLE_TELEMETRY"):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    # The variable comes too late if the program has imported it already, and some Windows builds
    # ignore it.
    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Encoder:
    def __init__(self, folder: Path, recipe: Recipe) -> None:
        from tokenizers import Tokenizer, Truncation

        self.recipe, onnxruntime = recipe, _runtime_without_telemetry()
        settings = onnxruntime.SessionOptions()
        settings.log_severity_level = LOG_ONLY_FATAL
        settings.enable_mem_pattern = False  # it would keep a plan for every length of text
        try:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding = tokenizer.truncation = None
            self._whole = tokenizer.compile()
            tokenizer.truncation = Truncation(max_length=recipe.most_tokens)
            self._cutting = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                folder / recipe.graph, settings, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no class
            raise RotcoreError(f"The encoder cannot be loaded: {error}") from error

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Encoded:
        """Return a unit vector for each text, and how many of the texts were cut.

        A batch holds texts of one length, so none is padded, and none affects another's vector.
        """
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        is_cut = np.zeros(len(numbers), bool)
        by_length: dict[int, list[tuple[int, Any]]] = defaultdict(list)
        for text, number in numbers.items():
            ids, is_cut[number] = self._tokens(text)
            by_length[len(ids)].append((number, ids))
            if number % TEXTS_BETWEEN_REPORTS == 0:
                progress(0)
        work = sum(length * len(group) for length, group in by_length.items()) or 1
        vectors, done = None, 0
        for length, group in sorted(by_length.items(), reverse=True):
            if not length:  # a text with no tokens keeps a vector of zeros
                continue
            step = max(BATCH_TOKENS // length, 1)
            for start in range(0, len(group), step):
                places, batch = zip(*group[start : start + step], strict=True)
                pooled = self._run(np.array(batch, np.int64))
                if vectors is None:
                    vectors = np.zeros((len(numbers), pooled.shape[1]), np.float32)
                vectors[list(places)] = unit_rows(pooled)
                done += length * len(places)
                progress(done / work)
        if vectors is None:
            raise RotcoreError("The encoder finds nothing to read in the texts.")
        rows = [numbers[text] for text in texts]
        return Encoded(vectors[rows], int(is_cut[rows].sum()))

    def _tokens(self, text: str) -> tuple[Any, bool]:
        """Return a text's token ids, and whether it had to be cut to the encoder's length."""
        recipe = self.recipe
        text = recipe.prefix + text.strip()[: CHARACTERS_A_TOKEN * recipe.most_tokens]
        text = (text.lower() if recipe.lowercase else text).encode(errors="replace").decode()
        ids = self._whole.encode(text).ids
        is_cut = len(ids) > recipe.most_tokens
        return np.array(self._cutting.encode(text).ids if is_cut else ids, np.int32), is_cut

    def _run(self, ids: Any) -> Floats:
        """Return one pooled vector for each row of token ids."""
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.shape[1]) + np.zeros_like(ids),
        }
        is_pooled = self.recipe.pooling == POOLED
        try:
            inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
            output = POOLED if is_pooled else self._session.get_outputs()[0].name
            [states] = self._session.run([output], inputs)
        except Exception as error:
            raise RotcoreError(f"This model does not run as a sentence encoder: {error}") from error
        if states.ndim != 3 and not (states.ndim == 2 and "embed" in output):
            raise RotcoreError(
                f"This model gives {output}, and not a vector for each token or text."
            )
        return np.asarray(states if states.ndim == 2 else POOLINGS[self.recipe.pooling](states))
