"""The ids-only cells as an SVG chart: a panel for each corpus, and two bars for each model."""

from html import escape

from loadtest.scoreboard.results import Cell, Results

# No background is drawn, and each of these has enough contrast on white and on near-black.
OURS, THEIRS, INK = "#2f81f7", "#8b949e", "#768390"
LEFT, TOP, PANEL, LONGEST_BAR, ROW, BAR = 76, 58, 290, 170, 36, 13


def label(x: float, y: float, words: str, colour: str = INK, weight: str = "normal") -> str:
    return (
        f'<text x="{x:.0f}" y="{y}" fill="{colour}" font-weight="{weight}">{escape(words)}</text>'
    )


def bar(x: int, y: int, width: float, colour: str, caption: str) -> str:
    shape = f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR}" rx="2" fill="{colour}"/>'
    return shape + label(x + width + 5, y + BAR - 2, caption, OURS if colour == OURS else INK)


def bars(cell: Cell, x: int, y: int, scale: float) -> list[str]:
    ours = cell.ours.speed
    return [
        bar(x, y, ours * scale, OURS, f"{ours:.0f} ({cell.ratio:.1f}×)"),
        bar(x, y + BAR + 1, cell.bar * scale, THEIRS, f"{cell.bar:.0f} {cell.best_peer}"),
    ]


def draw(results: Results) -> str:
    cells = results.contested
    models = list(dict.fromkeys(cell.model for cell in cells))
    corpora = list(dict.fromkeys(cell.corpus for cell in cells))
    scale = LONGEST_BAR / max((max(cell.ours.speed, cell.bar) for cell in cells), default=1)
    parts = [
        label(0, 16, "MB/s on one core, ids only", weight="bold"),
        bar(190, 5, BAR, OURS, "tokserve"),
        bar(275, 5, BAR, THEIRS, "fastest peer"),
        *(label(LEFT + PANEL * i, TOP - 10, kind, weight="bold") for i, kind in enumerate(corpora)),
        *(label(0, TOP + ROW * i + BAR + 4, model) for i, model in enumerate(models)),
    ]
    for cell in cells:
        x, y = LEFT + PANEL * corpora.index(cell.corpus), TOP + ROW * models.index(cell.model)
        parts += bars(cell, x, y, scale)
    width, height = LEFT + PANEL * len(corpora), TOP + ROW * len(models)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
