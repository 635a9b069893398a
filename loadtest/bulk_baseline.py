"""What a careful user writes with transformers: JSON Lines to a .npy of truncated, padded ids.

    loadtest/python -m loadtest.bulk_baseline MODEL_FOLDER INPUT OUTPUT LENGTH

It streams the file in batches, which the fast tokenizer spreads over every core, and asks for
nothing but the ids.
"""

import sys
from itertools import islice

import numpy as np
import orjson
from transformers import PreTrainedTokenizerFast

BATCH = 1000


def main(folder: str, source: str, target: str, length: str) -> None:
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    tokenizer.pad_token = tokenizer.pad_token or "[PAD]"  # BERT's files leave it to its class.
    parts = []
    with open(source, "rb") as lines:
        while texts := [orjson.loads(line)["text"] for line in islice(lines, BATCH)]:
            encoded = tokenizer(
                texts,
                truncation=True,
                padding="max_length",
                max_length=int(length),
                return_attention_mask=False,
                return_token_type_ids=False,
            )
            parts.append(np.array(encoded["input_ids"], dtype=np.int32))
    np.save(target, np.concatenate(parts))


if __name__ == "__main__":
    main(*sys.argv[1:])
