"""Draws the README's bar chart: augmill's speed over the faster Albumentations, for each workload."""

LABELS_WIDTH, BARS_WIDTH, ROW, BAR, TOP = 180, 440, 32, 20, 40
TEXT, BLUE = "#768390", "#2f81f7"  # Both read on a light page and on a dark one.


def bar_chart(ratios: dict[str, float]) -> str:
    """An SVG of one bar for each label."""
    scale = BARS_WIDTH / max(1.0, *ratios.values())
    width, bottom = LABELS_WIDTH + BARS_WIDTH + 60, TOP + ROW * len(ratios)
    shapes = ['<text y="20" font-weight="bold">Speed over the faster of Albumentations and AlbumentationsX</text>']
    for row, (label, ratio) in enumerate(ratios.items()):
        y, length = TOP + ROW * row, round(ratio * scale)
        shapes += [
            f'<text x="{LABELS_WIDTH - 10}" y="{y + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{LABELS_WIDTH}" y="{y}" width="{length}" height="{BAR}" fill="{BLUE}"/>',
            f'<text x="{LABELS_WIDTH + length + 8}" y="{y + 15}">{ratio:.1f}x</text>',
        ]
    par = LABELS_WIDTH + round(scale)
    shapes += [
        f'<path d="M{par} {TOP - 6}V{bottom - 6}" stroke="{TEXT}" stroke-dasharray="3"/>',
        f'<text x="{par}" y="{bottom + 10}" text-anchor="middle">1x</text>',
    ]
    style = f'font-family="sans-serif" font-size="14" fill="{TEXT}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 18}" {style}>'
    return "\n".join([opening, *shapes, "</svg>\n"])
