import pyarrow as pa
import pytest
import ray
import tokserve.ray
from conftest import PARTS
from watching import make_watcher

pytestmark = pytest.mark.usefixtures("ray_cluster")


def collect(dataset):
    return pa.concat_tables(dataset.iter_batches(batch_format="pyarrow", batch_size=None))


@pytest.mark.parametrize("name", ["texts", "chats"])
def test_a_cluster_gives_the_rows_of_a_single_run(jobs, name):
    job = jobs[name]
    dataset = ray.data.read_parquet(job.folder, override_num_blocks=PARTS)
    job.check(collect(tokserve.ray.encode(dataset, job.tokenizer, **job.options)))


def test_each_worker_loads_the_model_once_and_uses_its_one_cpu(jobs):
    job, watch = jobs["chats"], make_watcher()
    encoder = tokserve.ray.Encoder(job.tokenizer, **job.options)
    dataset = ray.data.read_parquet(job.folder, override_num_blocks=PARTS).materialize()
    workers = []
    for node in ("first", "second"):
        result = collect(
            dataset.map_batches(
                lambda batch: watch(lambda: encoder(batch)),
                batch_format="pyarrow",
                batch_size=17,
                resources={node: 1},
            )
        )
        job.check(result)
        assert set(result["loads"].to_pylist()) == set(result["threads"].to_pylist()) == {1}
        workers.append(set(result["pid"].to_pylist()))
        assert len(workers[-1]) < PARTS  # So some process had several tasks.
    assert workers[0].isdisjoint(workers[1])


def test_a_batch_in_another_format_is_refused(jobs):
    with pytest.raises(TypeError, match="batch_format"):
        tokserve.ray.Encoder(jobs["texts"].tokenizer)({"text": ["a"]})


def test_the_examples_of_the_manual_run(follow_the_page):
    assert follow_the_page("Ray Data") == {"tokens": 400, "short-tokens": 400}
