"""Checks what Compose and the API server made of the manifests. check-manifests runs it.

usage: python3 check_promises.py FOLDER
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

KEY = "TOKSERVE_API_KEY"


def is_pinned(source: str) -> bool:
    return re.search(r"@[0-9a-f]{40}$", source) is not None


def compose_promises(folder: Path) -> Iterator[tuple[str, bool]]:
    with_key, without_key = (
        json.loads((folder / name).read_text())["services"]["tokserve"]["environment"]
        for name in ("compose-with-key.json", "compose-without-key.json")
    )
    yield "Compose passes a key that is set", with_key[KEY] == "sesame"
    yield "Compose passes no key that is unset", without_key.get(KEY) is None
    yield "Compose pins its model", is_pinned(without_key["TOKSERVE_MODEL"])


def kubernetes_promises(objects: list[Any]) -> Iterator[tuple[str, bool]]:
    by_kind = {one["kind"]: one for one in objects}
    settings = json.loads(by_kind["ConfigMap"]["data"]["tokserve.json"])
    pod = by_kind["Deployment"]["spec"]["template"]
    (server,) = pod["spec"]["containers"]
    (job,) = by_kind["Job"]["spec"]["template"]["spec"]["containers"]

    secrets = [one["valueFrom"]["secretKeyRef"] for one in server["env"] if one["name"] == KEY]
    yield "a pod needs its key", [one.get("optional", False) for one in secrets] == [False]

    sources = [one if isinstance(one, str) else one["source"] for one in settings["models"]]
    sources += [flag for flag in job["args"] if flag.startswith("--model=")]
    yield "every model is pinned", all(map(is_pinned, sources))

    scraped = int(pod["metadata"]["annotations"]["prometheus.io/port"])
    yield "Prometheus is sent to the port without a key", scraped == settings["metrics_port"]
    numbers = {port["name"]: port["containerPort"] for port in server["ports"]}
    targets = [port["targetPort"] for port in by_kind["Service"]["spec"]["ports"]]
    yield "the Service omits that port", scraped not in [numbers.get(one, one) for one in targets]


def sidecar_promises(objects: list[Any]) -> Iterator[tuple[str, bool]]:
    (pod,) = (one["spec"]["template"]["spec"] for one in objects if one["kind"] == "Deployment")
    maps = {one["metadata"]["name"]: one.get("data") for one in objects}
    mounted = [maps[one["configMap"]["name"]] for one in pod["volumes"] if "configMap" in one]
    files = {name: text for data in mounted for name, text in data.items()}
    settings = json.loads(files["tokserve.json"])
    router = dict(re.findall(r"(modelName|url): (\S+)", files["endpoint-picker.yaml"]))
    (sidecar,) = pod["initContainers"]
    (host,) = (one["value"] for one in sidecar["env"] if one["name"] == "TOKSERVE_HOST")

    yield "the sidecar runs beside the router", sidecar.get("restartPolicy") == "Always"
    yield "it listens on loopback", host == "127.0.0.1"
    probes = [sidecar["startupProbe"], sidecar["livenessProbe"]]
    yield "its probes run inside the pod", all("exec" in probe for probe in probes)
    yield "the router is sent to it", router["url"] == f"http://{host}:{settings['port']}"
    models = settings["models"]
    names = [name for one in models for name in (one["name"], *one.get("aliases", []))]
    yield "it serves the router's model", router["modelName"] in names
    yield "its models are pinned", all(is_pinned(one["source"]) for one in models)


def main(folder: Path) -> int:
    applied = json.loads((folder / "applied.json").read_text())["items"]
    sidecar = json.loads((folder / "sidecar.json").read_text())["items"]
    promises = [
        *compose_promises(folder),
        *kubernetes_promises(applied),
        *sidecar_promises(sidecar),
    ]
    for promise, is_kept in promises:
        print(f"{'ok' if is_kept else 'FAILED'}: {promise}")
    return 0 if all(is_kept for _, is_kept in promises) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
