"""What a mask must be. Each check gives its outcomes, of which those that fail start so."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from masks.conversations import Chat

Span = tuple[int, int]

MARKER = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")
REASONING = re.compile(r"<think>\s*Zq.*?</think>", re.DOTALL)
THINKING_OFF = "reasoning is not labelled where the request turns thinking off"
REASONING_OUTSIDE_TAGS = "reasoning is labelled that the tags leave out under default settings"
PROMPT_IN_TAGS = "the tags take in a header, or what the generation prompt has written"


@dataclass
class Masked:
    prompt: str
    offsets: list[Span]
    mask: list[int]

    def of(self, start: int, end: int) -> list[int]:
        """The labels of the tokens that overlap these characters."""
        pairs = zip(self.offsets, self.mask, strict=True)
        return [label for (first, last), label in pairs if first < end and last > start]

    def show(self) -> str:
        labels = [0] * len(self.prompt)
        for (first, last), label in zip(self.offsets, self.mask, strict=True):
            labels[first:last] = [label] * (last - first)
        runs = groupby(zip(self.prompt, labels, strict=True), lambda pair: pair[1])
        texts = ((label, "".join(letter for letter, _ in run)) for label, run in runs)
        shown = "".join(f"⟦{text}⟧" if label else text for label, text in texts)
        return repr(shown[max(0, min(shown.find("Zq"), (shown + "⟦").find("⟦")) - 60) :])


@dataclass
class GenerationPrompts:
    after_user: str
    by_default: str  # The same without the request's variables.
    before_turns: list[str]


def check_roles(chat: Chat, ours: Masked, prompts: GenerationPrompts) -> Iterator[str]:
    """The assistant's texts and their end tokens are labelled, and no other text is."""
    turned_off = _closes_reasoning(prompts.after_user) and not _closes_reasoning(prompts.by_default)
    for text, kind in chat.kinds.items():
        # JSON may have escaped what lies between a text's two words.
        for found in re.finditer(rf"{text[:4]}a(?:.{{,60}}?{text[:4]}z)?", ours.prompt, re.DOTALL):
            labels = ours.of(*found.span())
            if kind == "other" and any(labels):
                yield "failed: another role's text is labelled"
            elif kind == "reasoning" and turned_off and not any(labels):
                yield THINKING_OFF
            elif kind != "other" and not all(labels):
                yield f"failed: the assistant's {kind} is not labelled"
            if text in chat.whole_answers:
                yield from _check_end(ours, found.end(), prompts.after_user)


def _check_end(ours: Masked, at: int, generation_prompt: str) -> Iterator[str]:
    rest = ours.prompt[at:].lstrip()
    if not (end := MARKER.match(rest)):
        return
    is_header = (
        generation_prompt.rstrip().endswith(rest.rstrip()) and len(MARKER.findall(rest)) == 1
    )
    start = len(ours.prompt) - len(rest)
    if not is_header and not all(ours.of(start, start + end.end())):
        yield "failed: an end token is not labelled"


def with_whole_characters(mask: list[int], offsets: list[Span]) -> list[int]:
    """Of a last character that is several tokens, transformers labels only the first."""
    mended = list(mask)
    for at in range(1, len(mask)):
        if mended[at - 1] and offsets[at][1] == offsets[at - 1][1]:
            mended[at] = 1
    return mended


def check_against_tags(
    ours: Masked, theirs: list[int], spans: list[Span], eos_token: str, prompts: GenerationPrompts
) -> Iterator[str]:
    """`spans` are what the tags enclose."""
    cores = _without_edges(ours.prompt, spans, eos_token)
    asked = (prompts.after_user, *prompts.before_turns)
    thoughts = (
        list(REASONING.finditer(ours.prompt)) if _closes_reasoning(prompts.by_default) else []
    )
    for (start, end), our_label, their_label in zip(ours.offsets, ours.mask, theirs, strict=True):
        core = next(((first, last) for first, last in cores if start < last and end > first), None)
        is_blank = not ours.prompt[start:end].strip()
        if our_label == their_label or (core is None and (their_label or is_blank)):
            continue
        taken_in = ours.prompt[core[0] : end].strip() if core and their_label else None
        if taken_in is not None and any(_is_prompted(taken_in, prompt) for prompt in asked):
            yield PROMPT_IN_TAGS
        elif our_label and any(start < one.end() and end > one.start() for one in thoughts):
            yield REASONING_OUTSIDE_TAGS
        else:
            yield "failed: it differs from the tags' mask"


def _is_prompted(text: str, prompt: str) -> bool:
    is_reasoning = text.startswith("<think>") and "</think>" not in text[:-1]
    return text in prompt[-len(text) - 40 :] or (is_reasoning and _closes_reasoning(prompt))


def _closes_reasoning(generation_prompt: str) -> bool:
    return generation_prompt.rstrip().endswith("</think>")


def _without_edges(prompt: str, spans: list[Span], eos_token: str) -> list[Span]:
    """Each turn without the whitespace at its edges, and the last without a closing token."""
    turns: list[Span] = []
    for start, end in spans:
        if turns and turns[-1][1] == start:
            start = turns.pop()[0]
        turns.append((start, end))
    cores = []
    for start, end in turns:
        text = prompt[start:end].rstrip()
        before = text.removesuffix(eos_token).rstrip()
        if end == len(prompt) and before.endswith(">"):
            text = before
        if text:
            cores.append((start + len(text) - len(text.lstrip()), start + len(text)))
    return cores
