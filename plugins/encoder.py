"""Turns text into a vector with an ONNX model. It needs the `embeddings` extra, so import it only when it is used."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from dawnpost.core.errors import Refused
from dawnpost.core.settings.assistant import Embeddings

_TOKENS = 256
_CHARACTERS = 2000


class Encoder:
    """Turns text into embedding vectors. Making one takes seconds, and may download the model."""

    def __init__(self, settings: Embeddings) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            tokenizer = Tokenizer.from_file(_file(settings, "tokenizer.json"))
            self._model = onnxruntime.InferenceSession(_file(settings, settings.file), options)
            tokenizer.truncation, tokenizer.padding = Truncation(max_length=_TOKENS), None
            self._tokenizer = tokenizer.compile()
            self._inputs = {each.name for each in self._model.get_inputs()}
            self._pooling = settings.pooling
            self("a trial")
        except Exception as error:  # These three libraries share no narrower class.
            source = str(settings.folder or settings.model)
            raise Refused("history.no_model", model=source, file=settings.file, cause=type(error).__name__) from error

    def __call__(self, text: str, tokens: int = _TOKENS) -> NDArray[np.float32]:
        """The text's vector, of length 1. The time that it takes grows with the tokens that are read."""
        every = self._tokenizer.encode(text[:_CHARACTERS].encode(errors="replace").decode()).ids
        ids = np.array([every[:-1][: tokens - 1] + every[-1:]], np.int64)  # The last one marks the end.
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._model.run(None, {name: offered[name] for name in self._inputs})[0][0]
        if states.ndim > 1:
            states = states[0] if self._pooling == "first" else states.mean(axis=0)
        vector: NDArray[np.float32] = (states / (np.linalg.norm(states) or 1)).astype(np.float32)
        return vector


def _file(settings: Embeddings, name: str) -> Path:
    if settings.folder:
        return (settings.folder / name).resolve(strict=True)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # The copy at hand comes first: a newer one would not match the stored vectors. A download shows its progress.
    cached = try_to_load_from_cache(settings.model, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(settings.model, name))
