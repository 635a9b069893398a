"""What transformers does to the text that the engine has decoded, at once or as a stream."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

# What clean_up_tokenization_spaces joins to the word before, in the order that it does so.
CLOSED_UP = (" .", " ?", " !", " ,", " ' ", " n't", " 'm", " 's", " 've", " 're")


class Finish(NamedTuple):
    word_suffix: str | None  # What the model's class makes a space of, before it strips the text.
    cleans_up_spaces: bool

    def apply(self, text: str) -> str:
        if self.word_suffix:
            text = text.replace(self.word_suffix, " ").strip()
        if self.cleans_up_spaces:
            for spaced in CLOSED_UP:
                text = text.replace(spaced, spaced.strip())
        return text


class Stream(Protocol):
    def step(self, ids: Any, /) -> str: ...
    def flush(self) -> str: ...


class DecodeStream:
    """Gives the text of ids as they come. It is for one sequence, and one thread at a time.

    The pieces, with that of `flush`, join to what `decode` gives for all the ids.
    """

    __slots__ = ("_edits", "_stream")

    def __init__(self, stream: Stream, finish: Finish, has_prompt: bool = False) -> None:
        self._stream = stream
        self._edits = StreamEdits(finish, has_prompt)

    def step(self, ids: Any) -> str:
        """Takes an id or several, and returns the new text. That is never half a character."""
        return self._edits.step(self._stream.step(ids))

    def flush(self) -> str:
        """Returns the text that is still held back. The stream then starts anew."""
        return self._edits.flush(self._stream.flush())


class StreamEdits:
    """`Finish.apply` for a text that comes in pieces."""

    def __init__(self, finish: Finish, has_prompt: bool = False) -> None:
        self._edits: list[_Replace | _Strip] = []
        if finish.word_suffix:
            self._edits += [_Replace(finish.word_suffix, " "), _Strip(has_begun=has_prompt)]
        if finish.cleans_up_spaces:
            self._edits += [_Replace(spaced, spaced.strip()) for spaced in CLOSED_UP]

    def step(self, text: str) -> str:
        for edit in self._edits:
            text = edit.step(text)
        return text

    def flush(self, text: str) -> str:
        for edit in self._edits:
            text = edit.step(text) + edit.flush()
        return text


class _Replace:
    def __init__(self, old: str, new: str) -> None:
        self._old = old
        self._new = new
        self._starts = tuple(old[:size] for size in range(len(old) - 1, 0, -1))
        self._held = ""

    def step(self, text: str) -> str:
        parts = (self._held + text).split(self._old)
        self._held = ""
        if parts[-1].endswith(self._starts):
            self._held = next(filter(parts[-1].endswith, self._starts))
            parts[-1] = parts[-1].removesuffix(self._held)
        return self._new.join(parts)

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held


class _Strip:
    def __init__(self, has_begun: bool) -> None:
        self._has_begun = has_begun
        self._held = ""

    def step(self, text: str) -> str:
        text = self._held + text if self._has_begun else text.lstrip()
        kept = text.rstrip()
        self._held = text[len(kept) :]
        self._has_begun = self._has_begun or bool(kept)
        return kept

    def flush(self) -> str:
        self._has_begun, self._held = False, ""
        return ""
