"""Cuts a long context into windows, and finds the answer's tokens in each, as for SQuAD.

usage: python question_answering.py [URL]
"""

import sys

from tokserve import RemoteTokenizer

QUESTION = "Who kept the light?"
CONTEXT = (
    "The tower on the north cape was built in 1871, after two ships were lost in one winter. "
    "Its lamp burned oil, which came by boat when the sea allowed. For thirty years the light "
    "was kept by a retired pilot, who wrote down every storm. It has run by itself since 1964, "
    "and the house beside it is now a small museum."
)
ANSWER = "a retired pilot"

tokenizer = RemoteTokenizer(sys.argv[1] if len(sys.argv) > 1 else "http://localhost:8080")
windows = tokenizer(
    QUESTION,
    CONTEXT,
    truncation="only_second",  # Each window has the whole question.
    max_length=48,
    stride=12,  # They overlap, so that an answer which one cuts is whole in the next.
    return_overflowing_tokens=True,
)

first_char = CONTEXT.index(ANSWER)
last_char = first_char + len(ANSWER) - 1
for row, ids in enumerate(windows.input_ids):
    start = windows.char_to_token(row, first_char, sequence_index=1)
    end = windows.char_to_token(row, last_char, sequence_index=1)
    if start is None or end is None:
        print(f"window {row}: no answer")
    else:
        print(f"window {row}: tokens {start} to {end}: {tokenizer.decode(ids[start : end + 1])}")
