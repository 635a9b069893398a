"""schemathesis makes requests from the document, good and bad, and holds the answers to it."""

import copy
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from served import KEY

HERE = Path(__file__).parent
SEED = os.environ.get("TOKSERVE_TEST_SEED", "1")
CASES = int(os.environ.get("TOKSERVE_TEST_CASES", "40"))  # For each route.
# With names from earlier answers, schemathesis leaves KServe's inference after a few requests.
CONFIG = "phases.fuzzing.extra-data-sources.responses = false"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
]


def run_schemathesis(served, document, folder, *flags):
    # With a default answer any status would conform, and a well-formed request needs none.
    document = copy.deepcopy(document)
    for by_method in document["paths"].values():
        for operation in by_method.values():
            del operation["responses"]["default"]
    (folder / "openapi.json").write_text(json.dumps(document))
    (folder / "schemathesis.toml").write_text(CONFIG)

    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", *flags]
    command += [f"--url={served.url}", f"--header=Authorization: Bearer {KEY}", f"--seed={SEED}"]
    command += [f"--checks={','.join(CHECKS)}", "--suppress-health-check=all"]
    settings = {"PYTHONPATH": str(HERE), "SCHEMATHESIS_HOOKS": "steering", "no_proxy": "127.0.0.1"}
    return subprocess.run(
        command, cwd=folder, env=os.environ | settings, text=True, capture_output=True
    )


def answers_so_far(served):
    """By route and status."""
    series = r'tokserve_requests_total\{route="(.*)",status="(\d+)"\} (\d+)'
    found = re.findall(series, served.send("get", "/metrics").text)
    return Counter({(route, int(status)): int(count) for route, status, count in found})


def test_good_requests_get_only_the_answers_of_the_document(served, tmp_path):
    before = answers_so_far(served)
    flags = ["--mode=positive", "--phases=fuzzing", f"--max-examples={CASES}"]
    run = run_schemathesis(served, served.document, tmp_path, *flags)
    assert run.returncode == 0, run.stdout + run.stderr

    answers = answers_so_far(served) - before
    for path in [path for method, path, _ in served.operations() if method == "post"]:
        print(f"{path}: {answers[path, 200]} of {CASES} got a 200")
        assert answers[path, 200] > CASES / 3, path


def test_bad_requests_get_only_the_errors_of_the_document(served, tmp_path):
    flags = ["--mode=negative", "--phases=coverage,fuzzing", f"--max-examples={CASES // 4}"]
    run = run_schemathesis(served, served.document, tmp_path, *flags)
    assert run.returncode == 0, run.stdout + run.stderr


def test_schemathesis_notices_a_wrong_document(served, tmp_path):
    document = copy.deepcopy(served.document)
    document["components"]["schemas"]["CountAnswer"]["properties"]["total"] = {"type": "string"}
    run = run_schemathesis(served, document, tmp_path, "--phases=examples", "--include-path=/count")
    assert run.returncode == 1
    assert "Response violates schema" in run.stdout
