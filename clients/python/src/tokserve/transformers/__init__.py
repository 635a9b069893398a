"""The tokenizers of transformers, run by tokserve's core. Threads may share one.

    from tokserve.transformers import AutoTokenizer

A tokenizer stays an instance of its own class, whose code still decides what the pipeline is.
`_classes` makes the subclass, `_calls` and `_chat` send its calls to the core, and `_backend` takes
the place of the `tokenizers.Tokenizer` inside it.
"""

from __future__ import annotations

import copy
from typing import Any

import transformers

from tokserve.transformers._classes import move_to_core

__all__ = ["AutoTokenizer", "from_transformers"]


class AutoTokenizer(transformers.AutoTokenizer):  # type: ignore[misc]
    """Loads what `transformers.AutoTokenizer` does, and runs it on tokserve's core."""

    @classmethod
    def from_pretrained(
        cls,
        pretrained_model_name_or_path: Any,
        *inputs: Any,
        parse_control_tokens: bool = False,
        **kwargs: Any,
    ) -> Any:
        """Raises ValueError for a tokenizer that the core cannot run exactly.

        `parse_control_tokens` is the default of `apply_chat_template`'s argument of that name.
        """
        loaded = super().from_pretrained(pretrained_model_name_or_path, *inputs, **kwargs)
        tokenizer = move_to_core(loaded)
        tokenizer.parse_control_tokens = parse_control_tokens
        return tokenizer


def from_transformers(tokenizer: Any) -> Any:
    """A copy of a fast tokenizer, as it is now, that runs on tokserve's core.

    Raises ValueError for one that the core cannot run exactly.
    """
    # Moved first, since a copy of their backend is slow, and rounds a Unigram model's scores.
    shallow = object.__new__(type(tokenizer))
    vars(shallow).update(vars(tokenizer))
    return copy.deepcopy(move_to_core(shallow))
