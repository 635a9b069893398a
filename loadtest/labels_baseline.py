"""What a careful user writes with datasets: JSON Lines of chats to ids and labels, on two cores.

    loadtest/python -m loadtest.labels_baseline MODEL_FOLDER TEMPLATE INPUT WORK_FOLDER

The template has `generation` tags, without which transformers gives no mask. It maps in batches and
in two processes, asks for nothing more, and leaves the rows in WORK_FOLDER/rows*.arrow.
"""

import os
import sys
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from transformers import PreTrainedTokenizerFast


def main(folder: str, template: str, source: str, work: str) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Each process has one core.
    datasets.config.HF_DATASETS_OFFLINE = datasets.config.HF_HUB_OFFLINE = True
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    tokenizer.chat_template = Path(template).read_text()

    def label(batch: dict[str, Any]) -> dict[str, Any]:
        encoded = tokenizer.apply_chat_template(
            batch["messages"],
            return_dict=True,
            return_assistant_tokens_mask=True,
            tokenizer_kwargs={"return_attention_mask": False},
        )
        ids = [np.array(row, dtype=np.int32) for row in encoded["input_ids"]]
        masks = encoded["assistant_masks"]
        labels = [np.where(mask, row, -100) for row, mask in zip(ids, masks, strict=True)]
        return {"input_ids": ids, "labels": labels}

    chats = datasets.Dataset.from_json(source, cache_dir=f"{work}/cache")
    chats.map(
        label,
        batched=True,
        num_proc=2,
        remove_columns=chats.column_names,
        cache_file_name=f"{work}/rows.arrow",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
