"""What a careful user runs with datatrove: a folder of Parquet to files of tokens.

    python -m loadtest.datatrove_baseline TOKENIZER_JSON END_TOKEN INPUT_FOLDER OUTPUT_FOLDER

It has a task for each of two cores, reads only the text, and does not shuffle.
"""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import ParquetReader
from datatrove.pipeline.tokens import DocumentTokenizer


def main(tokenizer: str, end_token: str, source: str, target: str) -> None:
    pipeline = [
        ParquetReader(source, read_metadata=False),
        DocumentTokenizer(target, tokenizer, eos_token=end_token, shuffle_documents=False),
    ]
    LocalPipelineExecutor(pipeline, tasks=2, workers=2, logging_dir=f"{target}/logs").run()


if __name__ == "__main__":
    main(*sys.argv[1:])
