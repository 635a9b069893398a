"""The work of one task of a cluster, whichever engine runs it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from tokserve._arrow import CONVERSATION_COLUMNS
from tokserve._arrow_kept import without_views
from tokserve._errors import RequestError
from tokserve._local import Tokenizer
from tokserve._worker import THIS_WORKER, PortableModel

_SAMPLE = "overflow_to_sample_mapping"
# Read beside a conversation wherever a table has them, as `tokserve encode` does.
_USUAL_COLUMNS = ("tools", "system", "chat_template_kwargs")


class TableEncoder:
    """Encodes named columns of one table after another. No row depends on its neighbours."""

    def __init__(
        self,
        tokenizer: Tokenizer | str | os.PathLike[str],
        *,
        text: str | None = None,
        text_pair: str | None = None,
        conversation: str | None = None,
        keep: str | Iterable[str] = (),
        idle_seconds: float = 5,
        **options: Any,
    ) -> None:
        """`text`, `text_pair`, `conversation` and `keep` name columns, and so does a string for
        `tools`, `system`, `documents` or `chat_template_kwargs`. The other options are those of
        `Tokenizer.encode_arrow`. They are checked here, before any task starts.
        """
        if isinstance(tokenizer, (str, os.PathLike)):
            tokenizer = Tokenizer.from_pretrained(tokenizer)
        if not isinstance(tokenizer, Tokenizer):
            raise TypeError(
                "tokenizer must be a tokserve.Tokenizer or a model's source, "
                f"not a {type(tokenizer).__name__}"
            )
        if options.get("padding") not in (None, False, "do_not_pad", "max_length"):
            raise ValueError(
                'padding must be "max_length" or False: the longest row of a batch depends on how '
                "the engine cuts the data"
            )
        if not idle_seconds >= 0:
            raise ValueError(f"idle_seconds must be 0 or more, not {idle_seconds!r}")
        if text is None and conversation is None:
            text = "text"
        named = {"text": text, "text_pair": text_pair, "conversation": conversation}
        self._named = {role: name for role, name in named.items() if name is not None}
        self._optional: list[str] = []
        if conversation is not None:
            self._optional = [name for name in _USUAL_COLUMNS if name not in options]
            options.setdefault("return_labels", True)
        for role in CONVERSATION_COLUMNS:
            if isinstance(options.get(role), str):
                self._named[role] = options.pop(role)
        self._keep = list(dict.fromkeys([keep] if isinstance(keep, str) else keep))
        self._options = options
        self._idle_seconds = idle_seconds

        no_rows = dict.fromkeys(self._named, pa.nulls(0))
        made = tokenizer.encode_arrow(**no_rows, **options).schema
        self._made_schema = pa.schema(field for field in made if field.name != _SAMPLE)
        for name in set(self._keep) & set(made.names):
            raise ValueError(f"{name!r} cannot be kept, as the result has a column of that name")
        self._model = PortableModel.of(tokenizer)

    def _used_columns(self, present: Sequence[str]) -> list[str]:
        """Raises if one that it needs is not among them."""
        needed = [*self._named.values(), *self._keep]
        for name in needed:
            if name not in present:
                raise RequestError(f"there is no column {name!r}, only {list(present)}")
        return list(dict.fromkeys([*needed, *(one for one in self._optional if one in present)]))

    def _encode(self, table: pa.Table, cpus: float) -> pa.Table:
        """The kept columns, and then those that it makes."""
        used = self._used_columns(table.column_names)
        columns = {role: table[role] for role in self._optional if role in used}
        columns |= {role: table[name] for role, name in self._named.items()}
        with THIS_WORKER.lend(self._model, cpus, self._idle_seconds) as tokenizer:
            made = tokenizer.encode_arrow(**columns, **self._options)
        kept = table.select(self._keep)
        if _SAMPLE in made.column_names:
            kept = _pick_rows(kept, made[_SAMPLE]) if self._keep else kept
            made = made.drop_columns(_SAMPLE)
        schema = pa.schema([*kept.schema, *made.schema])
        return pa.Table.from_arrays([*kept.columns, *made.columns], schema=schema)


def _pick_rows(table: pa.Table, rows: pa.ChunkedArray) -> pa.Table:
    plain = pa.schema(field.with_type(without_views(field.type)) for field in table.schema)
    return table.cast(plain).take(rows).cast(table.schema)
