"""Libraries that need PyTorch, with tiny models of random weights."""

import datasets
import pytest
import torch
import transformers
from models import TEXTS
from sentence_transformers import SentenceTransformer
from tokserve.transformers import from_transformers
from trl import SFTConfig, SFTTrainer

SIZES = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
CHAT = [{"role": "user", "content": "Hi there"}, {"role": "assistant", "content": "The dog"}]


def bert(kind, tokenizer):
    torch.manual_seed(0)
    return kind(transformers.BertConfig(vocab_size=len(tokenizer), **SIZES)).eval()


def llama(tokenizer):
    torch.manual_seed(0)
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), **SIZES)
    return transformers.LlamaForCausalLM(config).eval()


def test_tensors(load):
    ours, theirs = load("bert")
    for text in (TEXTS, TEXTS[0]):
        options = {"padding": True, "return_tensors": "pt", "return_offsets_mapping": True}
        got = ours(text, **options).to("cpu")
        torch.testing.assert_close(got.data, theirs(text, **options).data)
    assert ours.batch_decode(got.input_ids) == theirs.batch_decode(got.input_ids)
    with pytest.raises(ValueError, match="padding"):
        ours(TEXTS, return_tensors="pt")


def test_a_data_loader_with_workers(load):
    got, expected = (
        torch.utils.data.DataLoader(
            [one(text) for text in TEXTS],
            batch_size=4,
            num_workers=2,
            collate_fn=transformers.DataCollatorWithPadding(one),
        )
        for one in load("bert")
    )
    torch.testing.assert_close([one.data for one in got], [one.data for one in expected])


@pytest.mark.parametrize(
    ("task", "kind", "text", "options"),
    [
        ("text-classification", "BertForSequenceClassification", TEXTS[:3], {"batch_size": 2}),
        ("fill-mask", "BertForMaskedLM", "the [MASK] dog", {}),
        ("ner", "BertForTokenClassification", TEXTS[0], {"aggregation_strategy": "first"}),
    ],
)
def test_pipelines(load, task, kind, text, options):
    ours, theirs = load("bert")
    model = bert(getattr(transformers, kind), ours)
    got, expected = (
        transformers.pipeline(task, model, tokenizer=one)(text, **options) for one in (ours, theirs)
    )
    assert got == expected != []


def test_a_pipeline_that_chats(load):
    got, expected = (
        transformers.pipeline("text-generation", llama(one), tokenizer=one)(
            CHAT[:1], max_new_tokens=5, do_sample=False
        )
        for one in load("llama")
    )
    assert got == expected


def test_sentence_transformers(load, tmp_path):
    ours, _ = load("bert")
    ours.save_pretrained(tmp_path / "bert")
    bert(transformers.BertModel, ours).save_pretrained(tmp_path / "bert")
    model = SentenceTransformer(str(tmp_path / "bert"), device="cpu")
    expected = model.encode(TEXTS)

    model[0].processor = from_transformers(model.tokenizer)
    assert type(model.tokenizer) is type(ours)
    assert (model.encode(TEXTS) == expected).all()
    model.save(str(tmp_path / "saved"), create_model_card=False)
    assert (SentenceTransformer(str(tmp_path / "saved")).encode(TEXTS) == expected).all()


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ({"text": TEXTS}, {}),
        ({"messages": [CHAT] * 4}, {"dataset_num_proc": 2}),
        ({"messages": [CHAT] * 4}, {"assistant_only_loss": True}),
        ({"prompt": [CHAT[:1]], "completion": [CHAT[1:]]}, {}),
    ],
)
def test_sft_trainer_prepares_the_same_data(load, tmp_path, rows, options):
    got, expected = (
        SFTTrainer(
            llama(one),
            SFTConfig(str(tmp_path), use_cpu=True, bf16=False, report_to="none", **options),
            train_dataset=datasets.Dataset.from_dict(rows),
            processing_class=one,
        ).train_dataset.to_dict()
        for one in load("llama")
    )
    assert got == expected
    assert got["input_ids"][0]


def test_sft_trainer_labels_the_assistant_without_tags(load, tmp_path):
    ours, _ = load("llama")
    ours.chat_template = (
        # TRL looks for a tag in the text of a template that it does not know.
        "{# {% generation %} #}\n"
        "{% for m in messages %}{{ m.role }}: {{ m.content }}{{ eos_token }}{% endfor %}"
    )
    config = SFTConfig(
        str(tmp_path), use_cpu=True, bf16=False, report_to="none", assistant_only_loss=True
    )
    rows = datasets.Dataset.from_dict({"messages": [CHAT]})
    trainer = SFTTrainer(llama(ours), config, train_dataset=rows, processing_class=ours)
    labels = [label for label in trainer.train_dataset[0]["labels"] if label != -100]
    assert ours.decode(labels).strip() == CHAT[1]["content"] + ours.eos_token
