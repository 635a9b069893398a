"""Seeded combinations of config files around the test tokenizers, and the requests to each."""

from random import Random
from typing import Any

from expected import Json

from configs import read_base

ROLES = [f"{role}_token" for role in ["bos", "eos", "unk", "sep", "pad", "cls", "mask"]]
VARIABLES = [*ROLES, "image_token"]
TEMPLATE = "{{ [" + ", ".join(f"{name} | default('none')" for name in VARIABLES) + "][n] }}"
# By test tokenizer: classes and model types that go with it.
KINDS = {
    "wordpiece": (
        ["Bert", "Bert", "DistilBert", "Electra", "MPNet", "Funnel"],
        ["bert", "distilbert", "ernie", "mpnet", "modernbert"],
    ),
    "byte_bpe": (
        ["GPT2", "Roberta", "Bart", "Qwen2", "GPTNeoX", "Deberta", "Cohere", "Bloom", "CodeGen"],
        ["gpt2", "roberta", "qwen2", "qwen3", "opt", "falcon", "granite", "olmo"],
    ),
    "sentencepiece_bpe": (
        ["Llama", "Gemma", "CodeLlama", "Nllb"],
        ["llama", "mistral", "gemma2", "phi3"],
    ),
    "unigram": (
        ["T5", "XLMRoberta", "Albert", "DebertaV2", "XLNet", "MBart", "MBart50"],
        ["t5", "xlm-roberta", "deberta-v2"],
    ),
}
IN_FILE = {
    "<think>": {},
    "<Tool>": {"normalized": True},
    "<|end|>": {"special": True},
    "fr_XX": {"special": True},
}
TOKENS = [*IN_FILE, "[FILL]", "<x>", "<Y>", "the", "<s>", "<mask>"]
VALUES: dict[str, list[Any]] = {
    "do_lower_case": [False, True],
    "strip_accents": [False, True, None],
    "tokenize_chinese_chars": [False, True],
    "add_prefix_space": [False, True],
    "trim_offsets": [False, True],
    "add_bos_token": [False, True],
    "add_eos_token": [False, True],
    "legacy": [False, True],
    "split_special_tokens": [False, True],
    "padding_side": ["left", "right"],
    "truncation_side": ["left", "right"],
    "model_max_length": [6, 9],
    "max_len": [7],
    "model_input_names": [["input_ids"], ["input_ids", "token_type_ids", "attention_mask"]],
    "extra_ids": [0, 3],
    "legacy_behaviour": [False, True],
    "image_token": TOKENS,
    "extra_special_tokens": [{}, *({"image_token": token} for token in TOKENS[::3])],
}


def requests() -> list[tuple[str, Json]]:
    """Each with what is compared of its answer, so that every setting is judged apart.

    That is a field; or "fields", their names; or "skipped", its ids decoded without special ones.
    """
    sentence = "The Café's 東京 isn't 1234  here"
    listed: list[tuple[str, Json]] = []
    for token in [*TOKENS, "[MASK]", "<|endoftext|>", "<extra_id_1>"]:
        alone = {"text": token, "add_special_tokens": False}
        listed += [
            ("input_ids", alone),
            ("skipped", alone),
            ("input_ids", alone | {"split_special_tokens": True}),
            ("input_ids", alone | {"text": f"a {token} a{token.lower()}"}),
        ]
    listed += [
        ("input_ids", {"text": word, "add_special_tokens": False})
        for word in ["The", "é", "東京", sentence]
    ]
    listed += [
        ("input_ids", {"text": ""}),
        ("input_ids", {"text": "a", "text_pair": "a"}),
        ("fields", {"text": "a"}),
        ("offset_mapping", {"text": " a dog", "return_offsets_mapping": True}),
        ("input_ids", {"text": ["", "a"], "padding": True, "add_special_tokens": False}),
        ("input_ids", {"text": "a b c d e f g h i j k l", "truncation": True}),
    ]
    chat = {"conversation": [{"role": "user", "content": "a"}], "return_text": True}
    listed += [("text", chat | {"chat_template_kwargs": {"n": n}}) for n in range(len(VARIABLES))]
    return listed


def added_token(content: str, **fields: Any) -> Json:
    flags = ["single_word", "lstrip", "rstrip", "normalized", "special"]
    return {"content": content, **dict.fromkeys(flags, False), **fields}


class Folder:
    """One combination: a patch for a test tokenizer, and the files beside it."""

    def __init__(self, seed: str) -> None:
        self.luck = Random(seed)
        self.base = self.luck.choice(list(KINDS))
        self.file = read_base(self.base)
        self.size = len(self.file["model"]["vocab"])
        self.patch: Json = {}
        self.config: Json = {"chat_template": TEMPLATE}
        self.files: Json = {"tokenizer_config.json": self.config}
        self.name_class()
        self.change_file()
        self.config |= {k: self.luck.choice(v) for k, v in VALUES.items() if self.chance(0.12)}
        self.config |= self.named_tokens({"__type": "AddedToken"})
        if self.chance(0.4):
            self.files["special_tokens_map.json"] = self.named_tokens({})
        if self.chance(0.4):
            self.config["added_tokens_decoder"] = self.token_table()
        if self.chance(0.3):
            first = self.size + self.luck.choice([0, len(IN_FILE), len(IN_FILE)])
            chosen = self.luck.sample(TOKENS, 3)
            self.files["added_tokens.json"] = {t: first + n for n, t in enumerate(chosen)}

    def chance(self, odds: float) -> bool:
        return self.luck.random() < odds

    def flags(self, *names: str) -> Json:
        return {name: self.chance(0.5) for name in names if self.chance(0.3)}

    def name_class(self) -> None:
        classes, types = KINDS[self.base]
        name = self.luck.choice(classes) + self.luck.choice(["Tokenizer", "TokenizerFast"])
        named = {"tokenizer_class": "PreTrainedTokenizerFast" if self.chance(0.3) else name}
        typed = {"model_type": self.luck.choice(types)}
        in_config, in_model = self.luck.choice(
            [(named, {}), (named, {}), (named, typed), ({}, typed | named), ({}, typed)]
        )
        self.config |= in_config
        if in_model:
            self.files["config.json"] = in_model
        if "MBart" in name or "Nllb" in name:
            self.config["src_lang"] = "fr_XX"

    def change_file(self) -> None:
        if self.base == "byte_bpe" and self.chance(0.04):
            self.make_like_mistral()
        own = [
            added_token(content, id=self.size + n, **flags)
            for n, (content, flags) in enumerate(IN_FILE.items())
        ]
        self.patch["added_tokens"] = [*self.file["added_tokens"], *own]
        parts = {
            "wordpiece": {"normalizer": ["lowercase", "strip_accents", "handle_chinese_chars"]},
            "byte_bpe": {
                "pre_tokenizer": ["add_prefix_space"],
                "post_processor": ["add_prefix_space", "trim_offsets"],
            },
        }
        for part, names in parts.get(self.base, {}).items():
            if flags := self.flags(*names):
                self.patch.setdefault(part, self.file[part] | flags)
        if self.chance(0.1):
            self.patch["padding"] = {
                "strategy": "BatchLongest",
                "direction": self.luck.choice(["Left", "Right"]),
                "pad_id": 0,
                "pad_type_id": 0,
                "pad_token": self.luck.choice(["<|end|>", "<think>"]),
            }

    def make_like_mistral(self) -> None:
        """transformers mends the regex only of a large vocabulary."""
        model = self.file["model"]
        fillers = {f"filler{n}": n for n in range(self.size, 100_001)}
        self.size += len(fillers)
        split = {"pattern": {"Regex": r"\S+|\s+"}, "behavior": "Isolated", "invert": False}
        stages = [{"type": "Split", **split}, self.file["pre_tokenizer"] | {"use_regex": False}]
        self.patch["model"] = model | {"vocab": model["vocab"] | fillers}
        self.patch["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": stages}
        self.config["tokenizer_class"] = "PreTrainedTokenizerFast"
        self.config["fix_mistral_regex"] = self.chance(0.8)
        self.files["config.json"] = {
            "model_type": self.luck.choice(["mistral", "mistral3", "llama"]),
            "transformers_version": self.luck.choice([None, "4.50.0", "4.57.3", "5.0.0"]),
        }

    def named_tokens(self, mark: Json) -> Json:
        def token(odds_of_object: float) -> Any:
            content = self.luck.choice(TOKENS)
            if not self.chance(odds_of_object):
                return content
            return {**mark, "content": content, **self.flags("lstrip", "rstrip", "normalized")}

        named = {r: None if self.chance(0.1) else token(0.3) for r in ROLES if self.chance(0.2)}
        if self.chance(0.3):
            named["additional_special_tokens"] = [token(0.1 if mark else 0) for _ in range(2)]
        return named

    def token_table(self) -> Json:
        new = self.luck.sample(TOKENS[len(IN_FILE) :], self.luck.randint(0, 2))
        first = self.size + len(IN_FILE)
        # With a normalized one left out, two unrelated faults of the versions can agree.
        tokens = [t for t in self.patch["added_tokens"] if self.chance(0.95) or t["normalized"]]
        tokens += [added_token(content, id=first + n) for n, content in enumerate(new)]
        table = {}
        for token in tokens:
            changes = self.flags("single_word", "lstrip", "rstrip", "normalized", "special")
            changed = token | (changes if self.chance(0.5) else {})
            table[str(changed.pop("id"))] = changed
        return table
