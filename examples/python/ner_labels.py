"""Turns a label for each word into a label for each token, to train a tagger.

usage: python ner_labels.py [URL]
"""

import sys

from tokserve import RemoteTokenizer

WORDS = ["Storms", "closed", "Reykjavik", "Airport", "to", "Icelandair", "."]
LABELS = ["O", "O", "B-LOC", "I-LOC", "O", "B-ORG", "O"]
IGNORED = "-"  # In training this is -100, which the loss skips.

tokenizer = RemoteTokenizer(sys.argv[1] if len(sys.argv) > 1 else "http://localhost:8080")
encoded = tokenizer(WORDS, is_split_into_words=True)  # RoBERTa also needs add_prefix_space=True.

tokens = encoded.tokens()
previous_word = None
for index, word in enumerate(encoded.word_ids()):
    # Only the first token of a word has its label. Special tokens belong to no word.
    label = IGNORED if word is None or word == previous_word else LABELS[word]
    print(f"{tokens[index]:12} {label}")
    previous_word = word
