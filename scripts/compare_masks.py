"""Compares `assistant_masks` with those of transformers, on published chat templates.

    python=$(scripts/pinned-python scripts scripts/requirements.txt)
    $python scripts/compare_masks.py [FOLDER...]

A folder holds .jinja files, and by default is that of trl, which is installed for it. trl ships
most templates also as NAME_training.jinja, with `generation` tags. It exits with 0 only if

- our mask from a tagged template is that of transformers, but labels all of a last character;
- where the two render the same prompt, our mask from the plain one is that too, apart from
  whitespace at a turn's edges, a closing token after the last turn, and reasoning that the tags
  leave out under default settings;
- every plain template labels the assistant's texts and their end tokens, and no other role's text.

Each template is tried with its markers as added tokens, and as plain text.
"""

import argparse
import http.client
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from expected import DATA, ROOT, Json
from masks import judge
from masks.conversations import SHAPES, Chat, ChatMaker, plans
from serving import post, serving
from transformers import PreTrainedTokenizerFast
from transformers.utils.chat_template_utils import render_jinja_template

SPECIAL_TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}
HAS_TAGS = re.compile(r"\{%-?\s*endgeneration")
MODELS_OF_A_SERVER = 24


class Template:
    def __init__(self, path: Path) -> None:
        self.name, self.source = path.stem, path.read_text(encoding="utf-8")
        self.has_tags = bool(HAS_TAGS.search(self.source))

    def render(self, body: Json, **changes: Any) -> tuple[str, list[judge.Span]] | None:
        """The prompt and what its tags enclose, unless the template refuses the conversation."""
        body = body | changes
        try:
            prompts, spans = render_jinja_template(
                [body["conversation"]],
                body.get("tools"),
                chat_template=self.source,
                return_assistant_tokens_mask=self.has_tags,
                add_generation_prompt=body["add_generation_prompt"],
                **SPECIAL_TOKENS,
                **body.get("chat_template_kwargs", {}),
            )
        except Exception:  # A template may raise anything.
            return None
        return prompts[0], spans[0] if spans else []

    def chat(self, plan: str, seed: int) -> Chat | None:
        """In the shape of which the template shows most."""
        shown = []
        for shape in SHAPES:
            chat = ChatMaker(plan, f"{seed} {plan}", shape).make()
            if (rendered := self.render(chat.body)) and "'type': 'text'" not in rendered[0]:
                shown.append((sum(text[:5] in rendered[0] for text in chat.kinds), chat))
                if shown[-1][0] == len(chat.kinds):
                    break
        return max(shown, key=lambda pair: pair[0])[1] if shown else None

    def generation_prompts(self, body: Json) -> judge.GenerationPrompts:
        def after(messages: list[Json], **changes: Any) -> str:
            start = self.render(body, conversation=messages, add_generation_prompt=True, **changes)
            return start[0] if start else ""

        messages = body["conversation"]
        turns = [messages[:at] for at, one in enumerate(messages) if one["role"] == "assistant"]
        users = [one for one in messages if one["role"] == "user"][:1]
        by_default = after(users, chat_template_kwargs={})
        return judge.GenerationPrompts(after(users), by_default, list(map(after, turns)))


class Model:
    """A template on a small tokenizer, for both tokserve and transformers."""

    def __init__(self, template: Template, base: Path, adds_markers: bool, folder: Path) -> None:
        self.template, self.folder = template, folder
        self.tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(base), **SPECIAL_TOKENS)
        if adds_markers:
            self.tokenizer.add_tokens(sorted(set(judge.MARKER.findall(template.source))), True)
        self.tokenizer.backend_tokenizer.post_processor = None  # It would trim the offsets.
        self.tokenizer.chat_template = template.source
        self.tokenizer.save_pretrained(folder)

    def ask(self, connection: http.client.HTTPConnection, body: Json) -> Json:
        options = {"return_assistant_tokens_mask": True, "parse_control_tokens": True}
        answer: Json = post(connection, "/tokenize", body | options | {"model": self.folder.name})
        return answer

    def reference(self, body: Json, template: Template) -> Json:
        """`template` renders the same prompt as the model's own."""
        return dict(
            self.tokenizer.apply_chat_template(
                body["conversation"],
                body.get("tools"),
                chat_template=template.source,
                add_generation_prompt=body["add_generation_prompt"],
                return_assistant_tokens_mask=template.has_tags,
                tokenizer_kwargs={"return_offsets_mapping": True},
                **body.get("chat_template_kwargs", {}),
            )
        )


class Comparison:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.templates = {path.stem: Template(path) for path in sorted(folder.glob("*.jinja"))}
        self.tally = Counter[str]()
        self.notes = defaultdict[str, set[str]](set)  # The templates with each other outcome.

    def run(self, scratch: Path) -> None:
        chosen = [
            one for name, one in self.templates.items() if re.search(self.arguments.only, name)
        ]
        kinds = [(base, adds) for base in self.arguments.tokenizer for adds in (True, False)]
        step = max(1, MODELS_OF_A_SERVER // len(kinds))
        for first in range(0, len(chosen), step):
            groups = [
                [Model(one, *kind, scratch / f"{one.name}-{at}") for at, kind in enumerate(kinds)]
                for one in chosen[first : first + step]
            ]
            flags = [f"--model={one.folder.name}={one.folder}" for group in groups for one in group]
            with serving(self.arguments.program, flags) as connection:
                for group in groups:
                    self.compare(connection, group)

    def compare(self, connection: http.client.HTTPConnection, models: list[Model]) -> None:
        """The models take turns at the conversations, and another seed deals them anew."""
        template, seed = models[0].template, self.arguments.seed
        for index, plan in enumerate(plans(seed, self.arguments.count)):
            if not (chat := template.chat(plan, seed)):
                continue
            model = models[(index + seed) % len(models)]
            answer = model.ask(connection, chat.body)
            if "error" in answer:
                reason = re.sub(r"\[\d+\]", "[N]", answer["error"]["message"])
                self.note(f"refused: {reason}", template, plan)
                continue
            reference = model.reference(chat.body, template)
            prompt = (template.render(chat.body) or ("",))[0]
            ours = judge.Masked(prompt, reference["offset_mapping"], answer["assistant_masks"])
            if answer["input_ids"] != reference["input_ids"]:
                self.note("failed: the ids differ", template, plan)
                continue
            for outcome in set(self.outcomes(model, chat, ours, reference)):
                self.note(outcome, template, f"{plan} {ours.show()}")

    def outcomes(
        self, model: Model, chat: Chat, ours: judge.Masked, reference: Json
    ) -> Iterator[str]:
        template = model.template
        if template.has_tags:
            self.tally["with tags"] += 1
            if ours.mask != judge.with_whole_characters(reference["assistant_masks"], ours.offsets):
                yield "failed: it does not follow the tags"
            return
        self.tally["without tags"] += 1
        prompts = template.generation_prompts(chat.body)
        yield from judge.check_roles(chat, ours, prompts)

        names = (template.name, re.sub(r"_v\d+$", "", template.name))
        twins = (self.templates.get(f"{name}_training") for name in names)
        twin = next((one for one in twins if one and one.has_tags), None)
        if twin and (rendered := twin.render(chat.body)) and rendered[0] == ours.prompt:
            self.tally["against a tagged twin"] += 1
            theirs = model.reference(chat.body, twin)["assistant_masks"]
            theirs = judge.with_whole_characters(theirs, ours.offsets)
            eos_token = SPECIAL_TOKENS["eos_token"]
            yield from judge.check_against_tags(ours, theirs, rendered[1], eos_token, prompts)

    def note(self, outcome: str, template: Template, example: str) -> None:
        is_new = template.name not in self.notes[outcome]
        if self.arguments.verbose or (is_new and self.fails(outcome)):
            print(f"{template.name}: {outcome}: {example}", flush=True)
        self.notes[outcome].add(template.name)

    def fails(self, outcome: str) -> bool:
        is_excused = outcome in (judge.THINKING_OFF, judge.REASONING_OUTSIDE_TAGS) or (
            outcome == judge.PROMPT_IN_TAGS and self.arguments.tags_take_in_prompts
        )
        return not is_excused

    def report(self) -> bool:
        print(f"{len(self.templates)} templates; conversations: {json.dumps(self.tally)}")
        for outcome, names in sorted(self.notes.items()):
            print(f"{outcome}: {', '.join(sorted(names))}")
        return bool(self.tally) and not any(map(self.fails, self.notes))


def trl_templates() -> Path:
    command: list[str | Path] = [
        ROOT / "scripts/pinned-python",
        "trl",
        ROOT / "scripts/requirements-trl.txt",
    ]
    python = subprocess.check_output([*command, "--no-deps"], text=True).strip()
    return next(Path(python).parents[1].glob("lib/*/site-packages/trl/chat_templates"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--program", type=Path, default=ROOT / "build/tokserve")
    parser.add_argument("--tokenizer", type=Path, action="append", help="a tokenizer.json")
    parser.add_argument("--only", default="", help="a regex for the names of the templates")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=5, help="of the longer conversations")
    parser.add_argument("--verbose", action="store_true", help="show every case that is noted")
    parser.add_argument(
        "--tags-take-in-prompts",
        action="store_true",
        help="let tags label a header or the prompt's <think>, as some of trl 1.9's do",
    )
    arguments = parser.parse_args()
    small = (DATA / "tokenizers" / name for name in ("byte_bpe", "sentencepiece_bpe"))
    arguments.tokenizer = arguments.tokenizer or [folder / "tokenizer.json" for folder in small]
    passed = True
    for folder in arguments.folders or [trl_templates()]:
        comparison = Comparison(arguments, folder)
        with tempfile.TemporaryDirectory() as scratch:
            comparison.run(Path(scratch))
        passed = comparison.report() and passed
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
