"""The part of a tokenizer that knows its special tokens, and needs no engine for that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

ROLES = tuple(f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask"))


class ModelFacts(Protocol):
    """What the engine says of a model."""

    @property
    def size(self) -> int: ...  # With added tokens.
    @property
    def vocab_size(self) -> int: ...  # Without.
    @property
    def tokens_by_role(self) -> Mapping[str, str] | None: ...  # None if the files do not tell.
    @property
    def extra_special_tokens(self) -> Sequence[str]: ...
    @property
    def ids_by_token(self) -> Mapping[str, int]: ...  # Of at least all those.
    @property
    def word_suffix(self) -> str | None: ...  # What its class takes out of decoded text.


class _RoleToken:
    """A read-only attribute such as `eos_token`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._role = name

    def __get__(self, tokenizer: SpecialTokens | None, owner: type) -> str | None:
        if tokenizer is None:
            return None
        if tokenizer._facts.tokens_by_role is None:
            raise AttributeError(
                f"the model's files do not say which token is the {self._role}; name its special "
                "tokens in its tokenizer_config.json, as save_pretrained does"
            )
        return tokenizer._facts.tokens_by_role.get(self._role)


class _RoleId:
    """A read-only attribute such as `eos_token_id`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._role = name.removesuffix("_id")

    def __get__(self, tokenizer: SpecialTokens | None, owner: type) -> int | None:
        if tokenizer is None:
            return None
        return tokenizer._facts.ids_by_token.get(getattr(tokenizer, self._role))


class SpecialTokens:
    """A subclass sets `_model` and `_pad`. Nothing here makes a request."""

    __slots__ = ()
    _model: Any  # ModelFacts.
    _pad: tuple[str | None, int | None]

    bos_token, bos_token_id = _RoleToken(), _RoleId()
    eos_token, eos_token_id = _RoleToken(), _RoleId()
    unk_token, unk_token_id = _RoleToken(), _RoleId()
    sep_token, sep_token_id = _RoleToken(), _RoleId()
    cls_token, cls_token_id = _RoleToken(), _RoleId()
    mask_token, mask_token_id = _RoleToken(), _RoleId()

    def __len__(self) -> int:
        """The size of the vocabulary, with added tokens."""
        return self._facts.size

    @property
    def vocab_size(self) -> int:
        """The size of the vocabulary, without the tokens that were added to it."""
        return self._facts.vocab_size

    @property
    def pad_token(self) -> str | None:
        return self._pad[0]

    @property
    def pad_token_id(self) -> int | None:
        return self._pad[1]

    @property
    def special_tokens_map(self) -> dict[str, str]:
        """The token of each role that has one."""
        by_role = {**(self._facts.tokens_by_role or {}), "pad_token": self.pad_token}
        return {role: token for role in ROLES if (token := by_role.get(role))}

    @property
    def all_special_tokens(self) -> list[str]:
        """The tokens that have a role, and those that the config lists as extra."""
        tokens = [*self.special_tokens_map.values(), *self._facts.extra_special_tokens]
        return [token for token in dict.fromkeys(tokens) if token]

    @property
    def all_special_ids(self) -> list[int]:
        ids = [
            self.pad_token_id if token == self.pad_token else self._facts.ids_by_token.get(token)
            for token in self.all_special_tokens
        ]
        return [one for one in ids if one is not None]

    def get_special_tokens_mask(
        self,
        token_ids_0: Iterable[int],
        token_ids_1: Iterable[int] | None = None,
        already_has_special_tokens: bool = False,
    ) -> list[int]:
        """1 for each id that is among `all_special_ids`, and 0 for the others."""
        if token_ids_1 is not None or not already_has_special_tokens:
            raise ValueError(
                "get_special_tokens_mask takes one row, with already_has_special_tokens=True; "
                "for a text, pass return_special_tokens_mask=True to the call"
            )
        special = set(self.all_special_ids)
        return [int(int(token_id) in special) for token_id in token_ids_0]

    @property
    def _facts(self) -> ModelFacts:
        facts: ModelFacts = self._model
        return facts
