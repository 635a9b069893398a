"""Plants control tokens in every string of a conversation, and checks that none becomes one.

The expected markers are those that `tokenizers` finds in the prompt of a twin request, in which
each planted token is disguised, character for character.
"""

import json
import re
import shutil
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from loadtest.harness.scenario import Model, Scenario, Table
from loadtest.harness.server import Server, ask, tokserve
from tokenizers import AddedToken, Tokenizer, decoders

Json = dict[str, Any]
Found = set[tuple[int, int, int]]  # Each control token's id, start and end.

ROLES = ["system", "developer", "user", "assistant", "tool"]
MARKER = re.compile(r"<[|｜][^<>\s{}']+[|｜]>|<\|?/?[a-z_:]{3,}\|?>|\[/?[A-Z_]{3,}\]")
# A model writes these within its turn, so they stay tokens there unless they are special.
ASSISTANTS_OWN = {"<think>", "</think>", "<tool_call>", "</tool_call>"}


def conversation(shape: int, text: Callable[[bool], str]) -> Json:
    """A request whose every string is text(is_assistants). The low bits of `shape` vary it."""

    def content(is_assistants: bool = False) -> Any:
        if shape & 1:
            return [{"type": "text", "text": text(is_assistants)} for _ in range(2)]
        return text(is_assistants)

    messages: list[Json] = [{"role": "user", "content": content(), text(False): text(False)}]
    request: Json = {"conversation": messages, "add_generation_prompt": True, "return_text": True}
    if shape & 2:
        messages.insert(0, {"role": "system", "content": content()})
    if shape & 4:
        argument = {"type": "string", "description": text(False), "enum": [text(False)]}
        properties = {text(False): {**argument, text(False): text(False)}}
        parameters = {"type": "object", "properties": properties, "required": [*properties]}
        function = {"name": text(False), "description": text(False), "parameters": parameters}
        request["tools"] = [{"type": "function", "function": function}]
        arguments = {text(True): text(True)}
        as_json = json.dumps(arguments, ensure_ascii=False)
        called = {"name": text(True), "arguments": as_json if shape & 16 else arguments}
        calls = [{"id": text(True), "type": "function", "function": called}]
        messages += [
            {"role": "assistant", "content": "", "tool_calls": calls},
            {
                "role": "tool",
                "content": text(False),
                "name": text(False),
                "tool_call_id": text(False),
            },
        ]
    if shape & 8:
        reasoning = {key: text(True) for key in ["reasoning_content", "thinking"] if shape & 2}
        messages.append({"role": "assistant", "content": content(True), **reasoning})
        messages.append({"role": "user", "content": content()})
        request["documents"] = [{"title": text(False), "text": text(False)}]
        request["chat_template_kwargs"] = {
            "model_identity": text(False),
            "date_string": text(False),
        }
    return request


def disguised(text: str) -> str:
    return re.sub(r"[A-Za-z<>|\[\]/]", "q", text)


def is_twin(prompt: str, twin: str) -> bool:
    return len(prompt) == len(twin) and all(
        a == b or b in "qQ" for a, b in zip(prompt, twin, strict=True)
    )


@dataclass
class Tally:
    exact: int = 0
    reacted: int = 0  # The template looked for a planted token, as Qwen's does for </think>.
    refused: int = 0
    faults: list[str] = field(default_factory=list)


class Checker:
    def __init__(self, server: Server, model: Model) -> None:
        self.connection = server.connect()
        self.name = model.name
        self.reference = Tokenizer.from_file(str(model.folder / "tokenizer.json"))
        added = self.reference.get_added_tokens_decoder()
        source = re.sub(r"\{#.*?#\}", "", template_of(model.folder), flags=re.DOTALL)
        plain = self.post(conversation(10, lambda _: "TEXT")) or self.post(
            conversation(8, lambda _: "TEXT")
        )
        prompt = plain.get("text", "")
        self.control = {
            number: token
            for number, token in added.items()
            if token.content.strip() and (token.special or token.content in source + prompt)
        }
        tokens = [*self.control.values()]
        written = [token.content for token in tokens if token.content in source + prompt]
        self.for_others = written * 3 + [token.content for token in tokens[:8]]
        # What stands between the assistant's text and the user's is the end of a turn or a header.
        border = "".join(prompt.split("TEXT")[-2:-1])
        self.kept = {t.content for t in tokens if not t.special} & ASSISTANTS_OWN
        self.for_assistant = [
            token
            for token in self.for_others
            if token in border
            or token in self.kept
            or added[self.reference.token_to_id(token)].special
        ]

    def post(self, request: Json) -> Json:
        """The answer, or {} if the template refuses."""
        body = {**request, "model": self.name, "return_offsets_mapping": True}
        status, answer = ask(self.connection, json.dumps(body).encode())
        if status == 400 and b"the chat template failed" in answer:
            return {}
        assert status == 200, answer
        return dict(json.loads(answer))

    def found(self, ids: list[int], offsets: list[Any]) -> Found:
        return {(i, a, b) for i, (a, b) in zip(ids, offsets, strict=True) if i in self.control}

    def expected(self, prompt: str) -> Found:
        encoding = self.reference.encode(prompt, add_special_tokens=False)
        return self.found(encoding.ids, encoding.offsets)

    def planted(self, seed: str, shape: int, hide: Callable[[str], str]) -> Json:
        random, numbers, rest = Random(seed), count(), [""]

        def text(is_assistants: bool) -> str:
            tokens = self.for_assistant if is_assistants else self.for_others
            whole, halved = random.choice(tokens), random.choice(tokens)
            if not (is_assistants and whole in self.kept):
                whole = hide(whole)
            middle = f"{next(numbers):02}{random.choice(['', ' ', chr(10)])}{whole} é "
            if is_assistants and halved in self.kept:
                return middle
            if random.random() < 0.15:  # A template may put brackets around a key.
                return hide(halved[1:-1]) if not is_assistants else middle
            cut = random.randrange(1, max(len(halved), 2))
            before, rest[0] = rest[0], hide(halved[cut:])
            return before + middle + hide(halved[:cut])

        return conversation(shape, text)

    def check(self, seed: str, shape: int, tally: Tally) -> None:
        request = self.planted(seed, shape, str)
        answer = self.post(request)
        if not answer:
            tally.refused += 1
            return
        prompt, ids = answer["text"], answer["input_ids"]
        got = self.found(ids, answer["offset_mapping"])
        twin = self.post(self.planted(seed, shape, disguised)).get("text", "")
        if is_twin(prompt, twin):
            tally.exact += 1
            wrong = got ^ self.expected(twin)
        else:
            tally.reacted += 1
            wrong = self.wrong_after_reaction(seed, shape, prompt, got)
        is_byte_level = isinstance(self.reference.decoder, decoders.ByteLevel)
        if is_byte_level and self.reference.decode(ids, skip_special_tokens=False) != prompt:
            tally.faults.append(f"the ids do not decode to the prompt: {json.dumps(request)}")
        if wrong:
            tokens = [prompt[max(start - 20, 0) : end + 20] for _, start, end in sorted(wrong)]
            tally.faults.append(f"wrong tokens in {tokens}: {json.dumps(request)}")

    def wrong_after_reaction(self, seed: str, shape: int, prompt: str, got: Found) -> Found:
        """Disguises each spelling that the template ignores. The others may go either way."""
        hidden: set[str] = set()
        spellings: set[str] = set()

        def hide(spelling: str) -> str:
            spellings.add(spelling)
            return disguised(spelling) if spelling in hidden else spelling

        self.planted(seed, shape, hide)
        twin = prompt
        for spelling in sorted(spellings):
            hidden.add(spelling)
            if is_twin(prompt, text := self.post(self.planted(seed, shape, hide)).get("text", "")):
                twin = text
            else:
                hidden.remove(spelling)
        shown = spellings - hidden
        expected = self.expected(twin)
        lost = {
            token
            for token in expected - got
            if not any(spelling in self.control[token[0]].content for spelling in shown)
        }
        return lost | (got - expected)


def template_of(folder: Path) -> str:
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text(encoding="utf-8")
    return str(json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"])


def with_template(model: Model, template: Path, scratch: Path, *, special: bool | None) -> Model:
    """A copy of the model with that template. Unless `special` is None, it gains the markers."""
    name = f"{model.name}+{template.stem}"
    folder = Path(shutil.copytree(model.folder, scratch / name, copy_function=shutil.copyfile))
    source = template.read_text(encoding="utf-8")
    (folder / "chat_template.jinja").write_text(source, encoding="utf-8")
    if special is not None:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        markers = {*MARKER.findall(source), *(f"<|{role}|>" for role in ROLES)}
        markers -= {token.content for token in tokenizer.get_added_tokens_decoder().values()}
        tokenizer.add_tokens(
            [AddedToken(m, special=special, normalized=not special) for m in sorted(markers)]
        )
        tokenizer.save(str(folder / "tokenizer.json"))
        config = folder / "tokenizer_config.json"
        named = {"bos_token": "<s>", "eos_token": "</s>"}  # Many templates write them.
        config.write_text(json.dumps(named | json.loads(config.read_bytes())), encoding="utf-8")
    return Model(name, folder)


def models_to_check(options: Namespace) -> Iterator[Model]:
    replaced = dict(pair.split("=", 1) for pair in options.template)
    for model in options.models:
        if options.templates:
            for template in sorted(options.templates.glob("*.jinja")):
                yield with_template(
                    model, template, options.scratch, special=not options.plain_markers
                )
        elif model.name in replaced:
            yield with_template(model, Path(replaced[model.name]), options.scratch, special=None)
        else:
            yield model


def measure(options: Namespace) -> Table:
    table = Table("Model", "Same as the twin", "Template reacted", "Template refused", "Faults")
    for model in models_to_check(options):
        tally = Tally()
        with tokserve([model], "--compiled-cache=off") as server:
            checker = Checker(server, model)
            for number in range(options.requests):
                checker.check(f"{options.seed} {model.name} {number}", number % 32, tally)
            checker.connection.close()
        is_sound = not tally.faults and tally.exact + tally.reacted > 0
        table.row(
            model.name, tally.exact, tally.reacted, tally.refused, len(tally.faults), met=is_sound
        )
        for fault in tally.faults[:1]:
            print(fault)
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, "qwen3=Qwen/Qwen3-0.6B")
    scenario.add_argument("--requests", type=int, default=160, help="for each model")
    scenario.add_argument("--seed", default="0")
    scenario.add_argument(
        "--template", action="append", default=[], metavar="NAME=FILE", help="for one model"
    )
    scenario.add_argument(
        "--templates", type=Path, help="a folder of them: each model gets each, with its markers"
    )
    scenario.add_argument(
        "--plain-markers",
        action="store_true",
        help="adds those as normalized tokens that are not special",
    )
    scenario.run(measure)
