"""TRL trains on what `tokserve encode` writes, with a tiny model of random weights."""

import math
import subprocess
import sys

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import torch
import transformers
from models import TEXTS
from test_with_torch import llama
from trl import SFTConfig, SFTTrainer

LAUNCH = "import _tokserve_launcher; _tokserve_launcher.main()"
CHATS = [
    [
        {"role": "user", "content": TEXTS[0][: 3 * i + 1]},
        {"role": "assistant", "content": "The dog"},
    ]
    for i in range(12)
]


def train_one_step(folder, dataset, tmp_path):
    """Returns what the model was given."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model, calls = llama(tokenizer), []
    before = model.lm_head.weight.detach().clone()
    config = SFTConfig(
        tmp_path,
        max_steps=1,
        per_device_train_batch_size=len(dataset),
        use_cpu=True,
        bf16=False,
        report_to=[],
        save_strategy="no",
    )
    trainer = SFTTrainer(model, config, train_dataset=dataset, processing_class=tokenizer)
    model.register_forward_pre_hook(lambda _, args, named: calls.append(named), with_kwargs=True)
    assert math.isfinite(trainer.train().training_loss)
    assert not torch.equal(model.lm_head.weight, before)
    (call,) = calls
    return call


@pytest.mark.parametrize("packing", [[], ["--pack=best-fit", "--max-length=128"]])
def test_trl_trains_on_our_labels(packing, folders, tmp_path):
    source, target = tmp_path / "chats.parquet", tmp_path / "train.parquet"
    pq.write_table(pa.table({"messages": CHATS}), source)
    command = [sys.executable, "-c", LAUNCH, "encode", f"--model={folders['gpt2']}", *packing]
    subprocess.run(
        [*command, "--conversation-field=messages", f"--output={target}", source], check=True
    )
    dataset = datasets.load_dataset("parquet", data_files=str(target), cache_dir=tmp_path)["train"]
    assert (len(dataset) < len(CHATS)) == bool(packing)

    call = train_one_step(folders["gpt2"], dataset, tmp_path)
    width = call["input_ids"].shape[1]
    ours = [row["labels"] + [-100] * (width - len(row["labels"])) for row in dataset]
    assert sorted(call["labels"].tolist()) == sorted(ours)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folders["gpt2"])
    learnt = tokenizer.decode(call["labels"][call["labels"] != -100])
    assert learnt.replace(" The", "The") == "The dog</s>" * len(CHATS)
    if packing:
        positions = dict(
            zip(map(str, call["labels"].tolist()), call["position_ids"].tolist(), strict=True)
        )
        for labels, row in zip(ours, dataset, strict=True):
            expected = [place for length in row["seq_lengths"] for place in range(length)]
            assert positions[str(labels)][: len(expected)] == expected
