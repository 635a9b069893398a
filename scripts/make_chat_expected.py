"""Writes tests/data/expected/chat.jsonl: what transformers makes of our own templates.

Each line has a template, the arguments of apply_chat_template, and the text or else null.
"""

import json
from collections.abc import Iterator

from expected import DATA, Json, chat_cases
from transformers import PreTrainedTokenizerFast

from tokenizers import Tokenizer, models

TARGET = DATA / "expected" / "chat.jsonl"
REFERENCE = PreTrainedTokenizerFast(
    tokenizer_object=Tokenizer(models.BPE()), bos_token="<s>", eos_token="</s>"
)


def rendered(template: str, arguments: Json) -> str | None:
    try:
        return str(
            REFERENCE.apply_chat_template(chat_template=template, tokenize=False, **arguments)
        )
    except Exception:
        return None


def lines() -> Iterator[Json]:
    yield {"variables": chat_cases.VARIABLES}
    usual = {"conversation": [{"role": "user", "content": "Hi"}], **chat_cases.VARIABLES}
    for templates, must_fail in [(chat_cases.WORKING, False), (chat_cases.FAILING, True)]:
        for template in templates:
            text = rendered(template, usual)
            # A typo would otherwise turn a case into one that any error passes.
            if (text is None) != must_fail:
                raise SystemExit(f"this is in the wrong list: {template}")
            yield {"template": template, "text": text}
    for template in chat_cases.CHAT_TEMPLATES:
        runs = [{**run, "text": rendered(template, run)} for run in chat_cases.CHATS]
        yield {"template": template, "runs": runs}


if __name__ == "__main__":
    TARGET.write_text("".join(f"{json.dumps(line)}\n" for line in lines()), encoding="utf-8")
