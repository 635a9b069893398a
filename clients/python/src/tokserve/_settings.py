"""What a `Tokenizer` knows of its model, and the defaults of its calls."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from tokserve._call import NO_MAX_LENGTH, refuse_unknown

if TYPE_CHECKING:
    from tokserve._native import Model

SIDES = ("left", "right")


class Facts(NamedTuple):
    size: int
    vocab_size: int
    tokens_by_role: dict[str, str] | None
    extra_special_tokens: tuple[str, ...]
    ids_by_token: dict[str, int]
    word_suffix: str | None

    @classmethod
    def of(cls, engine: Model) -> Facts:
        described = engine.describe()
        roles, extra = described["tokens_by_role"], tuple(described["extra_special_tokens"])
        ids = {token: engine.token_to_id(token) for token in (*(roles or {}).values(), *extra)}
        known = {token: one for token, one in ids.items() if one is not None}
        suffix = described["word_suffix"] or None
        return cls(described["size"], described["vocab_size"], roles, extra, known, suffix)


class SettingChanges(TypedDict, total=False):
    model_max_length: int
    padding_side: str
    truncation_side: str
    pad_token: str | None
    split_special_tokens: bool
    clean_up_tokenization_spaces: bool
    model_input_names: list[str]


class FixedSettings(NamedTuple):
    model_max_length: int
    padding_side: str
    truncation_side: str
    pad_token: str | None
    split_special_tokens: bool
    clean_up_tokenization_spaces: bool
    input_names: tuple[str, ...]

    @classmethod
    def of(cls, engine: Model) -> FixedSettings:
        """As the model's files have them."""
        described = engine.describe()
        defaults = described["defaults"]
        masks = [key for key in ("token_type_ids", "attention_mask") if defaults[f"return_{key}"]]
        return cls(
            model_max_length=described["max_length"] or NO_MAX_LENGTH,
            padding_side=defaults["padding_side"],
            truncation_side=defaults["truncation_side"],
            pad_token=defaults.get("pad_token"),
            split_special_tokens=defaults["split_special_tokens"],
            clean_up_tokenization_spaces=described["cleans_up_spaces"],
            input_names=("input_ids", *masks),
        )

    @property
    def model_input_names(self) -> list[str]:
        return list(self.input_names)

    def changed(self, engine: Model, changes: SettingChanges) -> FixedSettings:
        given: dict[str, Any] = dict(changes)
        refuse_unknown({key: None for key in given if key not in SettingChanges.__annotations__})
        for name, value in given.items():
            if expected := _what_is_expected(engine, name, value):
                raise ValueError(f"{name} must be {expected}, not {value!r}")
        if "model_input_names" in given:
            given["input_names"] = tuple(given.pop("model_input_names"))
        if "model_max_length" in given:
            given["model_max_length"] = int(min(given["model_max_length"], NO_MAX_LENGTH))
        return self._replace(**given)


def _what_is_expected(engine: Model, name: str, value: Any) -> str | None:
    """None if the value will do."""
    if name == "model_max_length":
        is_number = hasattr(value, "__float__") and not isinstance(value, bool)
        return None if is_number and value >= 1 else "a number of 1 or more"
    if name.endswith("_side"):
        return None if value in SIDES else '"left" or "right"'
    if name == "pad_token":
        is_token = isinstance(value, str) and engine.token_to_id(value) is not None
        return None if is_token else "a token of the vocabulary"
    if name == "model_input_names":
        is_list = isinstance(value, (list, tuple)) and all(isinstance(one, str) for one in value)
        return None if is_list else "a list of keys"
    return None if isinstance(value, bool) else "True or False"
