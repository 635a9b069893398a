"""Writes tests/data/sentencepiece/: small models, and what their references make of them.

alone.jsonl has the texts, and then for each model the ids and the decoded text of sentencepiece.
classes.jsonl has a request, and then for each folder of config files the answers of AutoTokenizer.
"""

import json
import random
import shutil
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from expected import DATA, Json, piece_classes, piece_models, texts
from sentencepiece import SentencePieceProcessor
from transformers import AutoTokenizer

OUT = DATA / "sentencepiece"
TEXTS = [*texts.AWKWARD.values(), *texts.MIXED, "\x02", " \x02 ", "▁", "a  b▁▁ dog x  ", "<x><c>"]
# A Unigram sum starts again every 10,000 tokens or so, which each of these passes several times.
TEXTS += [(" ".join(piece_models.LINES) + " ԖԗԖ -- ", 30), ("then", 20000), ("Ԗԗ e", 9000)]
REQUEST: Json = {
    "text": " The  Café's ``東京'' ﬁn\t[MASK] <mask> <s><x> <c>a<extra_id_1> de_DE ",
    "text_pair": "NEW new <img> the<img2>, <unk>Ԗԗ\n\n</s> 1,000 <pad>.",
    "return_offsets_mapping": True,
}


def shortened(ids: list[int]) -> str:
    row = " ".join(map(str, ids))
    return row if len(row) <= 600 else f"crc {zlib.crc32(row.encode())}"


def answers_alone(model: Path) -> Json:
    processor = SentencePieceProcessor(model_file=str(model))
    rows = [processor.encode(t if isinstance(t, str) else t[0] * t[1]) for t in TEXTS]
    chance = random.Random(model.name)
    rare = [0, 1, 2, *(processor.piece_to_id(p) for p in ("▁", "<0xC3>", "<0xA9>", "<0xED>"))]
    pools = [rare, rare + chance.sample(range(len(processor)), 8)]
    decoded = [chance.choices(pools[n % 2], k=1 + n // 2) for n in range(16)]
    decoded.append(processor.encode(texts.MIXED[0]))
    return {
        "rows": [shortened(row) for row in rows],
        "decoded": [[ids, processor.decode(ids)] for ids in decoded],
    }


def answers_of_class(model: Path, files: dict[str, str]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(model, Path(folder) / "tokenizer.model")
        for name, text in files.items():
            (Path(folder) / name).write_text(text, encoding="utf-8")
        tokenizer = AutoTokenizer.from_pretrained(folder)
    encoded = tokenizer(**REQUEST, return_token_type_ids=True)
    columns = zip(encoded.input_ids, encoded.offset_mapping, encoded.word_ids(), strict=True)
    row = []
    for i, (token, (start, end), word) in enumerate(columns):
        place = "" if word is None else f"@{start}-{end}w{word}"
        kind = f"t{encoded.token_type_ids[i]}" if encoded.token_type_ids[i] else ""
        row.append(f"{token}{place}{kind}{'s1' if encoded.sequence_ids()[i] else ''}")
    return {
        "row": " ".join(row),
        "single": shortened(tokenizer("the dog").input_ids),
        "decoded": tokenizer.backend_tokenizer.decode(encoded.input_ids, skip_special_tokens=True),
        "vocabulary_size": len(tokenizer.get_vocab()),
        "pad_token": tokenizer.pad_token,
        "pads_left": tokenizer.padding_side == "left",
        "returns_type_ids": "token_type_ids" in tokenizer.model_input_names,
    }


def write_lines(name: str, lines: Iterable[Json]) -> None:
    text = "".join(json.dumps(x, ensure_ascii=False, separators=(",", ":")) + "\n" for x in lines)
    (OUT / name).write_text(text, encoding="utf-8")


def main() -> None:
    OUT.mkdir(exist_ok=True)
    lines: list[Json] = [{"texts": TEXTS}]
    for name, content in piece_models.models():
        (OUT / f"{name}.model").write_bytes(content)
        lines.append({"model": name, **answers_alone(OUT / f"{name}.model")})
    write_lines("alone.jsonl", lines)

    lines = [{"request": REQUEST}]
    for name, model, contents in piece_classes.folders():
        files = {file: json.dumps(content) for file, content in contents.items()}
        answers = answers_of_class(OUT / f"{model}.model", files)
        lines.append({"name": name, "model": model, "files": files, **answers})
    write_lines("classes.jsonl", lines)


if __name__ == "__main__":
    main()
