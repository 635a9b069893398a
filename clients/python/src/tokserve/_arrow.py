"""Arrow's columns, into the engine and out of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

try:
    import pyarrow as pa
except ModuleNotFoundError:
    raise ImportError("this needs pyarrow; run `pip install 'tokserve[arrow]'`") from None

from tokserve._arrow_output import reader_of
from tokserve._call import Settings, resolve_call
from tokserve._errors import RequestError

if TYPE_CHECKING:
    from tokserve._native import Model

# What a conversation may have beside its messages. Each is a column, or is the same for all rows.
CONVERSATION_COLUMNS = ("tools", "system", "documents", "chat_template_kwargs")
_CONVERSATION_SWITCHES = ("add_generation_prompt", "continue_final_message")
_OWN_OPTIONS = ("append_eos", "eos_token", "return_errors")
# Options of POST /tokenize that a call of transformers does not have.
_FURTHER_OPTIONS = (
    "offset_unit",
    "parse_control_tokens",
    "return_assistant_tokens_mask",
    "return_labels",
    "return_sequence_ids",
    "return_tokens",
    "return_truncated",
    "return_word_ids",
)


class ArrowCall(NamedTuple):
    table: pa.Table
    fields: dict[str, Any]  # Options of POST /tokenize.
    arguments: dict[str, Any]  # The other keywords of the engine's encode_arrow.
    lacks_length: bool

    @classmethod
    def of(
        cls, settings: Settings, text: Any, pair: Any, conversation: Any, options: dict[str, Any]
    ) -> ArrowCall:
        options = {name: value for name, value in options.items() if value is not None}
        if (text is None) == (conversation is None):
            raise TypeError("pass either text or conversation")
        columns = {"text": text, "text_pair": pair, "conversation": conversation}
        arguments = {name: options.pop(name) for name in _OWN_OPTIONS if name in options}
        for name in (*CONVERSATION_COLUMNS, *_CONVERSATION_SWITCHES):
            if name not in options:
                continue
            if conversation is None:
                raise TypeError(f"{name} needs a conversation")
            value = options.pop(name)
            is_column = name == "system" or (name in CONVERSATION_COLUMNS and _is_arrow(value))
            (columns if is_column else arguments)[name] = value
        if conversation is not None and pair is not None:
            raise TypeError("a conversation has no text_pair")
        if "return_tensors" in options:
            raise TypeError("the result is a table, so return_tensors does not apply")

        further = {name: options.pop(name) for name in _FURTHER_OPTIONS if name in options}
        options.setdefault("add_special_tokens", conversation is None)
        call = resolve_call(settings, **options)
        return cls(_table_of(columns), call.fields | further, arguments, call.lacks_length)

    def run(self, engine: Model) -> pa.Table:
        capsule = engine.encode_arrow(
            self.table.__arrow_c_stream__(), self.fields, **self.arguments
        )
        return reader_of(capsule).read_all()


def _is_arrow(value: Any) -> bool:
    return hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")


def _table_of(given: dict[str, Any]) -> pa.Table:
    """It copies nothing, and its stream lines up columns whose chunks differ."""
    columns = {name: _column_of(name, value) for name, value in given.items() if value is not None}
    first = next(iter(columns))
    for name, column in columns.items():
        if len(column) != len(columns[first]):
            raise RequestError(
                f"{name} must have as many rows as {first}: "
                f"{len(columns[first])}, not {len(column)}",
                param=name,
            )
    return pa.table(columns)


def _column_of(name: str, value: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(value, (pa.Array, pa.ChunkedArray)):
        return value
    if not _is_arrow(value) or isinstance(value, (pa.Table, pa.RecordBatch)):
        raise TypeError(
            f"{name} must be an Arrow array, such as one column of a table, "
            f"not a {type(value).__name__}"
        )
    return pa.array(value) if hasattr(value, "__arrow_c_array__") else pa.chunked_array(value)
