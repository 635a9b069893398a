"""The tokenizer of llama.cpp's shared library, build 9222."""

import ctypes
from ctypes import c_bool, c_char_p, c_int32, c_void_p
from pathlib import Path
from typing import Any

LogCallback = ctypes.CFUNCTYPE(None, c_int32, c_char_p, c_void_p)
SILENCE = LogCallback(lambda *_: None)


class ModelParams(ctypes.Structure):
    _fields_ = (("before", c_void_p * 8), ("vocab_only", c_bool), ("after", c_bool * 7))


def open_library(path: Path) -> Any:
    library = ctypes.CDLL(str(path))
    conversion: list[Any] = [c_void_p, c_void_p, c_int32, c_void_p, c_int32, c_bool, c_bool]
    library.llama_tokenize.argtypes = library.llama_detokenize.argtypes = conversion
    library.llama_model_default_params.restype = ModelParams
    library.llama_model_load_from_file.argtypes = [c_char_p, ModelParams]
    library.llama_model_load_from_file.restype = c_void_p
    library.llama_model_get_vocab.argtypes = [c_void_p]
    library.llama_model_get_vocab.restype = c_void_p
    library.llama_log_set(SILENCE, None)
    return library


class Vocabulary:
    def __init__(self, library: Any, path: Path) -> None:
        params = library.llama_model_default_params()
        params.vocab_only = True
        model = library.llama_model_load_from_file(bytes(path), params)
        if not model:
            raise ValueError(f"llama.cpp refuses {path}")
        self.library = library
        self.handle = library.llama_model_get_vocab(model)

    def encode(self, text: str, add_special: bool, parse_special: bool) -> list[int]:
        data = text.encode()
        ids = (c_int32 * (3 * len(data) + 16))()
        count = self.library.llama_tokenize(
            self.handle, data, len(data), ids, len(ids), add_special, parse_special
        )
        assert count >= 0
        return list(ids[:count])

    def decode(self, ids: list[int], skip_special: bool) -> str:
        text = ctypes.create_string_buffer(256 * len(ids) + 4096)
        array = (c_int32 * len(ids))(*ids)
        size = self.library.llama_detokenize(
            self.handle, array, len(ids), text, len(text), False, not skip_special
        )
        assert size >= 0
        return ctypes.string_at(text, size).decode(errors="replace")
