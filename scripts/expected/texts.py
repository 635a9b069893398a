"""The texts of the expected values: one for each kind of input that has broken a tokenizer."""

# A pair is a string and how often it is repeated.
Text = str | tuple[str, int]

AWKWARD: dict[str, Text] = {
    "empty input": "",
    "only whitespace": " \t ",
    "whitespace run": "\t\t\t\tyield      the \t \t",
    "edge whitespace": "  dog  ",
    "newline run": "a\n\nthe\n\n\n\nend.\n \n\n",
    "CR LF": "the\r\nfox\rdog\r\n\r\n",
    "Unicode whitespace": "4\xa0km \xa0\xa0a\u2009?\u202f\u3000\u3000b\u2028c\x85",
    "zero width": "\ufeffa\u200cb sea\u200bside x\u2060y co\xadop \u200d",
    "combining marks": "\u0301cafe\u0301 s\u0307\u0323 \u0301 a\u0344\u0f73",
    "graphemes": "क्षत्रिय\r\nน้ำ \u0600ºa",
    "emoji sequences": "a👨🏽\u200d🚒 🇧🇷🇯🇵🇮❤\ufe0fb",
    "Hangul": "세계's \u1112\u1161\u11ab,가\u11a8",
    "wide offsets": "世界。€2 𠮟 the",
    "symbols": "x^y|z~$1 <a> `b` ±3° ¥©",
    "final sigma": "ΛΟΓΟΣ Σ ΟΣ. İǅẞ",
    "compatibility expansions": "ﬁn ½㎞ Ⅸ ＡＢ ｶﾞ ﷺ…\x07a",
    "a character map's prefixes": "º\u0301 e\u0301 \xa0\u0308 x",
    "controls at the start": "\x02\x03the do\x07g \x1b \x7fend\x08",
    "controls that join words": "do\x0bg fo\x0cx",
    "NUL": "\0a\0b",
    "replacement character": "\ufffda\ufffd\ufffd b",
    "contraction case": "WE'RE IT'S I'Ll 'Dx it'ſ don'ts",
    "contraction context": "o'clock 'tis a's's ''t a’s",
    "digit runs": "1234567 ٧٨٩٠ １２ 3²³4 Ⅻ¾",
    "adjacent added tokens": "a.</s>,<s><<mask>></s></s><s[SEP][SEP",
    "added tokens that strip": "a <mask> \t\xa0<mask>b</s>\n\n c</s> \u3000<s>",
    "added tokens and case": "x[MASK]é[mask] <MASK>_<mask>",
    "prefix after an added token": "<s> the</s>  dog<s>fox</s> ",
    "literal markers": "▁a ▁▁b▁ ##ing a##b ### Ġ <0x0A> </w>",
    "Unigram ties": "------- ........ eeeee 0000000",
    "unknown neighbours": "aԖԗ\tԖ<unk>ԗ\t\tb",
    "words at a key's limit": " ".join("e" * size for size in (14, 15, 16, 17)),
    "words at a window's limit": " ".join("a" * size for size in (62, 63, 64, 65)),
    "words at WordPiece's limit": " ".join(["a" * 100, "a" * 101, "и" * 100, "и" * 101]),
    "words at the cache's limit": " ".join("t" * size for size in (254, 255, 256, 257)),
}

LONG: dict[str, Text] = {
    "a word of 65,535 bytes": ("e", 65535),
    "a word of 65,536 bytes": ("e", 65536),
    "a long word that merges": ("then", 20000),
    "many newlines": ("\n", 50000),
    "many blank lines": (" \r\n", 20000),
    "many digits": ("20261", 15000),
    "CJK without breaks": ("今天天气", 8000),
    "marks of alternating classes": ("\u0301\u0323", 10000),
    "many special tokens": ("a</s>\n[SEP]", 5000),
    "many blocks": ("The dog's café, 世界 42. ", 5000),
}

# Every component gets these, which between them hold each of the short kinds.
MIXED: list[Text] = [
    " The dog's  café!! 1234,é\n",
    "xa-b--c 世界カメラ",
    "".join(text for text in AWKWARD.values() if isinstance(text, str)),
    "".join(text for text in reversed(AWKWARD.values()) if isinstance(text, str)),
]
