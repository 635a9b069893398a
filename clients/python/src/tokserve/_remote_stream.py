"""The core's stream decoder, run by a server."""

from __future__ import annotations

from typing import Any

from tokserve._base import is_one_id
from tokserve._padding import as_plain
from tokserve._transport import Transport, as_json


class RemoteStream:
    """It carries the decoder's state from answer to request, so any replica may take a step.

    A step that raises changes nothing.
    """

    def __init__(self, transport: Transport, fields: dict[str, Any], prompt_ids: Any) -> None:
        self._transport = transport
        self._fields = fields
        self._start: dict[str, Any] = {"prompt_ids": list(as_plain(prompt_ids))}

    def step(self, ids: Any) -> str:
        return self._send({"input_ids": [ids] if is_one_id(ids) else ids})

    def flush(self) -> str:
        return self._send({"input_ids": [], "flush": True})

    def _send(self, step: dict[str, Any]) -> str:
        body = as_json(self._fields | self._start | step)
        answer = self._transport.json("/detokenize/stream", body)
        self._start = {"state": answer["state"]}
        return str(answer["text"])
