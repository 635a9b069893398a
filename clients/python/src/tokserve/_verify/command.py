"""Loads both tokenizers, runs the checks over the sample, and prints what differs."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tokserve._errors import RequestError
from tokserve._tokenizer import RemoteTokenizer
from tokserve._transport import Transport
from tokserve._verify.checks import (
    IDS,
    REFUSED,
    Case,
    Check,
    Mismatch,
    actual_chat,
    compare_settings,
    expected_chat,
    further_checks,
)
from tokserve._verify.sample import CannotRun, read_sample
from tokserve._verify.shrink import shrink

BATCH = 32
TIMEOUT_SECONDS = 60
RETRIES = 3


def verify(
    model: str, sample: Path, field: str, url: str, served_name: str | None, api_key: str | None
) -> bool:
    """Prints a report, and says whether everything was the same."""
    texts = read_sample(sample, field)
    try:
        transport = Transport(url, api_key, TIMEOUT_SECONDS, RETRIES)
    except ValueError as error:
        raise CannotRun(str(error)) from error
    served = _choose(transport.json("/models")["models"], model, served_name)
    remote = RemoteTokenizer(url, served["name"], api_key=api_key)
    local, version = _load(model)
    print(f"Comparing {remote} with {type(local).__name__} of transformers {version}")

    is_same = _run_settings(local, remote)
    other_ids = _run(IDS, local, remote, texts)
    is_same &= not other_ids
    if agreed := [text for text in texts if (text,) not in other_ids]:
        for check in further_checks(local):
            is_same &= not _run(check, local, remote, agreed)
    is_same &= _run_chat(local, remote)

    if is_same:
        print(f"No difference in {len(texts)} texts.")
        return True
    for warning in served["warnings"]:
        print(f"The server warns: {warning}")
    print("The server differs. docs/python.md of tokserve lists the usual causes.")
    return False


def _choose(models: list[Any], model: str, served_name: str | None) -> Any:
    by_name = {
        name: served for served in models for name in (served["name"], *served.get("aliases", ()))
    }
    if served_name is not None:
        found = by_name.get(served_name)
    else:
        by_source = {served["source"]: served for served in models}
        only = models[0] if len(models) == 1 else None
        found = by_name.get(model) or by_source.get(model) or by_name.get(Path(model).name) or only
    if found is None:
        raise CannotRun(
            f"the server has no model {served_name or model!r}; "
            f"give --served-model one of {list(by_name)}"
        )
    return found


def _load(model: str) -> tuple[Any, str]:
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # Such as of missing PyTorch.
    try:
        import transformers
    except ImportError as error:
        raise CannotRun(f"run it where your transformers is installed ({error})") from error
    try:
        return transformers.AutoTokenizer.from_pretrained(model), transformers.__version__
    except Exception as error:  # Its errors have no common type.
        raise CannotRun(f"AutoTokenizer cannot load {model}: {error}") from error


def _run_settings(local: Any, remote: Any) -> bool:
    mismatches = list(compare_settings(local, remote))
    differences = [one for one in mismatches if not one.is_extra_token]
    if not differences:
        print("same       keys, sides, length and special tokens")
    for mismatch in differences:
        print(f"DIFFERENT  {mismatch.what}")
        _print_sides(mismatch)
    for mismatch in mismatches:
        if mismatch.is_extra_token and not mismatch.what.endswith("_id"):
            print(f"note       {mismatch.what} is None in transformers; here {mismatch.remote!r}")
    return not differences


def _run_chat(local: Any, remote: Any) -> bool:
    if not getattr(local, "chat_template", None):
        return True
    try:
        expected = expected_chat(local)
    except Exception as error:  # A template may raise anything, and Jinja may not be installed.
        print(f"note       a chat is not compared, as transformers cannot render it: {error}")
        return True
    try:
        actual = actual_chat(remote)
    except RequestError as error:
        actual = {"text": f"{REFUSED}: {error}"}
    for key, value in expected.items():
        if actual[key] != value:
            print(f"DIFFERENT  a chat, in its {key}")
            _print_sides(Mismatch(key, value, actual[key]))
            return False
    print("same       a chat")
    return True


def _run(check: Check, local: Any, remote: Any, texts: list[str]) -> set[Case]:
    """Prints the outcome of a check, and returns the cases that fail it."""
    texts = [text[: check.most_characters] for text in texts]
    sides = [texts, texts[1:] + texts[:1]] if check.takes_pairs else [texts]
    cases: list[Case] = list(zip(*sides))
    failing = list(_failing(check, local, remote, cases))
    if not failing:
        print(f"same       {check.name}")
        return set()

    shortest = min(failing, key=lambda case: sum(map(len, case)))
    smallest = shrink(shortest, lambda case: check.mismatch(local, remote, [case]) is not None)
    mismatch = check.mismatch(local, remote, [smallest])
    if mismatch is None:
        raise CannotRun(f"the results for {check.as_python(smallest)} change from call to call")
    print(f"DIFFERENT  {check.name}, in {len(failing)} of {len(cases)} cases. The smallest:")
    print(f"    {check.as_python(smallest)}: {mismatch.what}")
    _print_sides(mismatch)
    return set(failing)


def _failing(check: Check, local: Any, remote: Any, cases: list[Case]) -> Iterator[Case]:
    for start in range(0, len(cases), BATCH):
        batch = cases[start : start + BATCH]
        if mismatch := check.mismatch(local, remote, batch):
            failing = [case for case in batch if check.mismatch(local, remote, [case])]
            if not failing:
                raise CannotRun(f"{mismatch.what} differs in a batch, but for none of its texts")
            yield from failing


def _print_sides(mismatch: Mismatch) -> None:
    print(f"    transformers: {mismatch.local!r}")
    print(f"    server:       {mismatch.remote!r}")
