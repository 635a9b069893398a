"""Small models of many classes, made of the project's own vocabularies, and texts for them."""

import json
import random
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"

TEMPLATE = (
    "{{ bos_token }}{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}"
    "{% if m.role == 'nobody' %}{{ raise_exception('Who is that?') }}{% endif %}"
    "{{ m.role }}: {% if m.role == 'assistant' %}{% generation %}{{ m.content }}{{ eos_token }}"
    "{% endgeneration %}{% else %}{{ m.content }}{{ eos_token }}{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}assistant: {{ opening }}{% endif %}"
)
LANGUAGES = ["eng_Latn", "fra_Latn", "deu_Latn"]
ROLES = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}

# The vocabulary, the class and the config of each.
MODELS = {
    "bert": ("wordpiece", "BertTokenizer", {"clean_up_tokenization_spaces": True}),
    "gpt2": ("byte_bpe", "GPT2Tokenizer", {**ROLES, "chat_template": TEMPLATE}),
    "roberta": ("byte_bpe", "RobertaTokenizer", {"add_prefix_space": True}),
    "t5": ("unigram", "T5Tokenizer", {"extra_ids": 0}),
    "llama": ("sentencepiece_bpe", "LlamaTokenizer", {**ROLES, "chat_template": TEMPLATE}),
    "classless": ("byte_bpe", "PreTrainedTokenizerFast", ROLES),
    "xlnet": ("unigram", "XLNetTokenizer", {}),
    "nllb": ("sentencepiece_bpe", "NllbTokenizer", {"additional_special_tokens": LANGUAGES}),
    "mbart": ("unigram", "MBartTokenizer", {}),
    "code_llama": ("sentencepiece_bpe", "CodeLlamaTokenizer", {}),
    "layoutlm": ("wordpiece", "LayoutLMv2Tokenizer", {}),
}
COMMON = ["bert", "gpt2", "roberta", "t5", "llama", "classless", "xlnet"]

TEXTS = [
    "The quick brown fox jumps over the lazy dog.",
    " a leading space, and  two inside ",
    "Naïve café owners don't tokenize 世界 🙂",
    "Markers such as </s> and [SEP] and <mask> in a text",
    "------- ........ eeeee 0000000",
    "line one\nline two 1234567",
    "the dog and the fox " * 12,
    "a",
]


def write_folder(name, folder):
    vocabulary, class_name, config = MODELS[name]
    source = DATA / "tokenizers" / vocabulary / "tokenizer.json"
    (folder / "tokenizer.json").write_bytes(source.read_bytes())
    config = {"tokenizer_class": class_name, "model_max_length": 64, **config}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


def random_call(seed):
    """The texts and the options of a call that transformers answers without a fault of its own."""
    rng = random.Random(seed)
    count = rng.choice([None, 1, 3])

    def texts():
        return rng.choice(TEXTS) if count is None else rng.choices(TEXTS, k=count)

    arguments = [texts(), texts()] if rng.random() < 0.3 else [texts()]
    choices = {
        "add_special_tokens": [False],
        "padding": [True, "longest", "max_length"],
        "padding_side": ["left", "right"],
        "pad_to_multiple_of": [4],
        "return_attention_mask": [True, False],
        "return_length": [True],
        "return_offsets_mapping": [True],
        "return_special_tokens_mask": [True],
        "return_token_type_ids": [True, False],
        "split_special_tokens": [True],
    }
    options = {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.3}
    if rng.random() < 0.5:
        options.update(truncation=True, max_length=rng.choice([None, 12, 16, 32]))
    return arguments, options
