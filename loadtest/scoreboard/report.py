"""The results as Markdown tables."""

from collections import defaultdict
from collections.abc import Iterable

from loadtest.harness.scenario import Table
from loadtest.scoreboard.contest import TRUNCATED_TOKENS
from loadtest.scoreboard.inputs import TRIAL_DIVISOR
from loadtest.scoreboard.results import RATIO_CAP, Cell, Ours, Results


def print_table(title: str, columns: list[str], rows: Iterable[list[str]]) -> None:
    print(f"\n{title}\n")
    for cells in [columns, ["---"] * len(columns), *rows]:
        print("|", " | ".join(cells), "|")


def our_speed(ours: Ours) -> str:
    return f"{ours.speed:.0f}" + ("" if ours.is_exact else " **wrong**")


def peer_speed(cell: Cell, name: str) -> str:
    entry = cell.peers.get(name)
    if entry is None:
        return "–"
    text = f"({entry.speed:.0f})" if entry.is_trial else f"{entry.speed:.0f}"
    if not entry.sets_bar:
        return f"{text} ✗ {int(entry.share_right * 100)}%"
    return (f"**{text}**" if name == cell.best_peer else text) + ("" if entry.is_exact else " †")


def print_ids(results: Results) -> None:
    names = [name for name in results.versions if any(name in c.peers for c in results.cells)]
    print_table(
        "Ids only, in MB/s:",
        ["Model", "Text", "tokserve", "Ratio", *names],
        (
            [cell.model, cell.corpus, our_speed(cell.ours)]
            + [f"{cell.ratio:.2f}×" if cell.best_peer else "–"]
            + [peer_speed(cell, name) for name in names]
            for cell in results.cells
        ),
    )
    print(
        f"\nBold sets the bar. In brackets: timed once, on 1/{TRIAL_DIVISOR} of the documents."
        " †: other ids, but only in Unigram ties or in 1% of the documents at most."
        " ✗: right on only that share of the documents, so it sets no bar."
    )


def print_offsets(results: Results) -> None:
    print_table(
        "With offsets and word ids, in MB/s:",
        ["Model", "Text", "tokserve", "tokenizers-0.23 `encode_batch`", "Ratio"],
        (
            [
                cell.model,
                cell.corpus,
                our_speed(cell.ours_with_offsets),
                f"({cell.reference_with_offsets:.1f})",
                f"{cell.offsets_ratio:.0f}×",
            ]
            for cell in results.cells
        ),
    )


def print_truncated(results: Results) -> None:
    print_table(
        "One text of 10 MB, in ms:",
        ["Model", "Whole", f"Truncated to {TRUNCATED_TOKENS} tokens", "Share"],
        (
            [
                row.model,
                f"{row.whole_seconds * 1e3:.1f}",
                f"{row.truncated_seconds * 1e3:.3f}",
                f"1/{row.ratio:.0f}",
            ]
            for row in results.truncated
        ),
    )


def print_absences(results: Results) -> None:
    places = defaultdict(list)
    for absence in results.absences:
        places[absence.peer, absence.reason.replace("|", r"\|")].append(absence.where)
    rows = [[peer, ", ".join(where), reason] for (peer, reason), where in sorted(places.items())]
    if rows:
        print_table("Peers that did not run:", ["Peer", "Where", "Reason"], rows)


def print_targets(results: Results) -> Table:
    print()
    table = Table("Measure", "Ratio", "Target")

    def row(measure: str, ratio: float, target: float) -> None:
        table.row(
            measure, f"{ratio:.{2 if ratio < 10 else 0}f}×", f"{target}×", met=ratio >= target
        )

    exact = sum(cell.ours.is_exact and cell.ours_with_offsets.is_exact for cell in results.cells)
    total = len(results.cells)
    table.row("Cells with the reference's ids and offsets", exact, total, met=exact == total)
    if results.contested:
        worst = min(results.contested, key=lambda cell: cell.ratio)
        row(f"Ids only, worst cell ({worst.model} {worst.corpus})", worst.ratio, 2)
        row(f"Ids only, geometric mean, each {RATIO_CAP}× at most", results.capped_mean, 3)
    worst = min(results.cells, key=lambda cell: cell.offsets_ratio)
    row(f"Offsets, worst cell ({worst.model} {worst.corpus})", worst.offsets_ratio, 60)
    least = min(results.truncated, key=lambda truncated: truncated.ratio)
    row(f"Whole text against truncated, worst model ({least.model})", least.ratio, 100)
    return table


def print_report(results: Results) -> Table:
    """Returns the table of targets, which it prints last."""
    print(f"One core of: {results.processor}. Peers: {', '.join(results.versions.values())}.")
    print_ids(results)
    print_offsets(results)
    print_truncated(results)
    print_absences(results)
    return print_targets(results)
