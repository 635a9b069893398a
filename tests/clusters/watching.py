"""Tells, from within a task, what its worker has done."""

import os

import pyarrow as pa


def make_watcher():
    """A local function, so that it is pickled whole: a worker cannot import this file."""

    def watch(encode):
        """Calls encode() for a table or a batch, and adds columns about the process."""
        from tokserve import _recipe, _worker

        if not hasattr(_recipe, "loads"):
            real, _recipe.loads = _recipe._load_engine, [*_recipe._KEPT]
            _recipe._load_engine = lambda *given: _recipe.loads.append(given[0]) or real(*given)
        result = encode()
        threads = max(recipe.threads for recipe, _ in _worker.THIS_WORKER._tokenizers)
        for name, value in {"pid": os.getpid(), "loads": len(_recipe.loads)}.items():
            result = result.append_column(name, pa.repeat(value, len(result)))
        return result.append_column("threads", pa.repeat(threads, len(result)))

    return watch
