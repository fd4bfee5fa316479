"""Text as a vector. Importing this costs many hooks' time, so only those who embed do it."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from agentix.recall import model

# Otherwise onnxruntime sends usage data to its maker. It reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

Vector = np.ndarray[tuple[int], np.dtype[np.float32]]

_MAX_TOKENS = 256  # What the model was made for.
_MAX_CHARACTERS = 3000  # More than those tokens can hold, so the rest need not be read.


class Encoder:
    def __init__(self, folder: str) -> None:
        with ThreadPoolExecutor(1) as helper:  # They take equally long, and neither needs the GIL.
            tokenizer = helper.submit(_tokenizer, os.path.join(folder, model.TOKENIZER))
            self._session = _session(os.path.join(folder, model.WEIGHTS))
            self._tokenizer = tokenizer.result()

    def embed(self, text: str) -> Vector:
        """Of length 1. One text at a time: quantisation makes a batch's texts affect each other."""
        readable = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(readable).ids], dtype=np.int64)
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, {"input_ids": ids, **masks})[0][0].mean(axis=0)
        vector: Vector = mean / np.linalg.norm(mean)
        return vector


def _tokenizer(path: str) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(path)
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
    return tokenizer.compile()


def _session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The user's own work needs the other cores.
    options.enable_cpu_mem_arena = False  # It would keep the memory of the longest text.
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()  # Windows has a second channel.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


loaded = lru_cache(maxsize=1)(Encoder)
