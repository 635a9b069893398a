"""At three times its capacity, the server sheds the excess and goes on serving the rest."""

import time
from argparse import Namespace

from loadtest import corpus
from loadtest.harness import MB, Failure, two_cores
from loadtest.harness.load import Workload
from loadtest.harness.scenario import BERT, Scenario, Table
from loadtest.harness.server import tokserve

# Well above the default queue of 1,024, or the clients would wait and nothing need be shed.
CONNECTIONS = 2000


def measure(options: Namespace) -> Table:
    server_core, client_core = two_cores()
    texts = corpus.slices("multilingual", 65_536, 200)
    requests = [{"text": text, "return_offsets_mapping": True} for text in texts]
    workload = Workload(requests, options.models, options.scratch)
    probes = Workload(["/health"], options.models, options.scratch)

    with tokserve(options.models, core=server_core) as server:
        workload.run(server, core=client_core, count=len(requests))
        normal = workload.run(server, core=client_core, seconds=max(2, options.seconds / 6))
        if not normal.all_right:
            raise Failure(f"the run that finds the capacity failed: {normal}")
        rate, seconds, resident = 3 * normal.rate, options.seconds, []
        with (
            workload.started(
                server, core=client_core, connections=CONNECTIONS, rate=rate, seconds=seconds
            ) as flood,
            probes.started(server, core=client_core, rate=50, seconds=seconds) as prober,
        ):
            while prober.is_running():
                resident.append(server.resident_bytes())
                time.sleep(0.1)
            load, health = flood.result(), prober.result()

    # The queue fills early in the first half, and nothing should grow after that.
    half = len(resident) // 2
    early, late = max(resident[:half]), max(resident[half:])
    offered = (load.right + load.shed + load.errors) / seconds / normal.rate
    kept = load.rate / normal.rate
    table = Table("Measure", "Result", "Target")
    table.row(
        f"Load, against a capacity of {normal.rate:,.0f} req/s",
        f"{offered:.2f}×",
        "3×",
        met=offered > 2.9,
    )
    table.row(
        "Right 200s / 503s / others",
        f"{load.right:,} / {load.shed:,} / {load.errors}",
        "no others",
        met=load.errors == 0,
    )
    table.row("Rate of 200s, of capacity", f"{kept:.0%}", "above 80%", met=kept > 0.8)
    table.row(
        "/health p99",
        f"{health.p99_ms:.1f} ms",
        "under 50 ms",
        met=health.all_right and health.p99_ms < 50,
    )
    table.row(
        "Peak memory of each half",
        f"{early / MB:.0f} → {late / MB:.0f} MB",
        "within 10%",
        met=late <= early * 1.1,
    )
    return table


if __name__ == "__main__":
    scenario = Scenario(__doc__, BERT)
    scenario.add_argument("--seconds", type=float, default=60, help="of overload")
    scenario.run(measure)
