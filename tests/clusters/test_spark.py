import datetime
import decimal

import pyarrow as pa
import pytest
import tokserve.spark
from conftest import PARTS
from watching import make_watcher


@pytest.mark.parametrize("name", ["texts", "chats"])
def test_spark_gives_the_rows_of_a_single_run(spark, jobs, name):
    job = jobs[name]
    frame = spark.read.parquet(job.folder)
    job.check(tokserve.spark.encode(frame, job.tokenizer, **job.options).toArrow())


def test_each_worker_loads_the_model_once_and_uses_its_one_cpu(spark, jobs):
    job, watch = jobs["texts"], make_watcher()
    encoder = tokserve.spark.Encoder(job.tokenizer, **job.options)
    frame = spark.read.parquet(job.folder)
    assert frame.rdd.getNumPartitions() == PARTS
    schema = encoder.schema(frame).add("pid", "long").add("loads", "long").add("threads", "long")

    def encode(batches):
        return (watch(lambda batch=batch: next(encoder([batch]))) for batch in batches)

    result = frame.mapInArrow(encode, schema).toArrow()
    job.check(result)
    assert set(result["loads"].to_pylist()) == set(result["threads"].to_pylist()) == {1}
    assert len(set(result["pid"].to_pylist())) < PARTS  # So some process had several tasks.


def test_every_column_passes_through_spark_in_its_type(spark, jobs):
    tokenizer = jobs["texts"].tokenizer
    kept = {
        "a.b": [decimal.Decimal("1.50"), None],
        "day": [datetime.date(2020, 1, 2), None],
        "meta": [{"tags": ["x"]}, None],
    }
    table = pa.table({**kept, "text": ["the lazy dog sleeps all day", None]})
    keys = "offsets_mapping tokens word_ids sequence_ids length truncated errors overflowing_tokens"
    options = {f"return_{key}": True for key in keys.split()} | {"max_length": 6}
    frame = spark.createDataFrame(table)
    result = tokserve.spark.encode(frame, tokenizer, keep=list(kept), **options)
    assert result.schema[:3] == frame.schema[:3]

    expected = tokenizer.encode_arrow(table["text"], **options).to_pylist()
    assert len(expected) > len(table)
    for row in expected:
        row |= table.select(list(kept)).to_pylist()[row.pop("overflow_to_sample_mapping")]
    assert result.toArrow().to_pylist() == expected


def test_the_examples_of_the_manual_run(spark, follow_the_page):
    written = follow_the_page("Spark", "Label conversations")
    assert written == {"spark-tokens": 400, "short-spark-tokens": 400, "labelled": 400}
