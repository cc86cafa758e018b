"""The throughput on 2^28 elements as an SVG chart: a row a workload, a bar a library."""
from xml.sax.saxutils import escape

from .results import FULL_SIZE, Field, Results
from .targets import BEST_PEER, MEAN, judge

# The start of its contestants' names, its name, and a colour that colour-blind eyes tell apart.
LIBRARIES = (("kiln", "kiln", "#e8590c"), ("cub", "CUB", "#27496d"),
             ("torch", "PyTorch", "#5b8fc7"), ("cupy", "CuPy", "#a3c4e0"),
             ("pycuda", "PyCUDA", "#adb5bd"))
DESCRIPTIONS = {
    "axpy": "a*x + y, float32", "eq": "x == y, int32", "satadd": "saturating add, uint8",
    "leaky": "leaky ReLU, float16", "cexp": "exp(x), complex64", "bias": "matrix + row",
    "transposed": "x + y.T", "sum": "sum, float32", "vdot": "dot product, complex64",
    "maxu8": "maximum, uint8", "argmax": "argmax, float32", "rows256": "row sums, 256 wide",
    "rows4": "row sums, 4 wide", "cols": "column sums", "cumsum": "prefix sum, int32"}

WIDTH, MARGIN, TOP, FOOT = 900, 28, 104, 44
COLUMNS, GUTTER = 3, 30
PANEL_WIDTH = (WIDTH - 2 * MARGIN - (COLUMNS - 1) * GUTTER) / COLUMNS
NAME_WIDTH, FIGURE_WIDTH = 54, 34
HEADING_HEIGHT, BAR_PITCH, BAR_HEIGHT, PANEL_GAP = 12, 16, 12, 30
INK, FAINT, RULE = "#1f2328", "#656d76", "#d8dee4"


def text(x: float, y: float, words: str, size: float, colour: str = INK, bold: bool = False,
         anchor: str = "start") -> str:
    return (f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size}" fill="{colour}" '
            f'font-weight="{700 if bold else 400}" text-anchor="{anchor}">{escape(words)}</text>')


def best_rate(field: Field, prefix: str) -> float | None:
    """A peer is shown at its best; kiln only from its strings."""
    rates = [one.gigabytes_per_second for name, one in field.items()
             if name.startswith(prefix) and name != "kiln-expr" and not one.failure]
    return max(rates, default=None)


def panel(left: float, top: float, workload: str, rates: list[float | None],
          libraries: list[tuple[str, str, str]], ratio: float | None, most: float) -> list[str]:
    parts = [text(left, top, DESCRIPTIONS.get(workload, workload), 13, bold=True)]
    if ratio is not None:
        parts.append(text(left + PANEL_WIDTH, top, f"{ratio:.2f}×", 13, LIBRARIES[0][2], True,
                          "end"))
    parts.append(f'<path d="M{left:.1f} {top + 6:.1f}h{PANEL_WIDTH:.1f}" stroke="{RULE}"/>')
    start = left + NAME_WIDTH
    for row, ((prefix, name, colour), rate) in enumerate(zip(libraries, rates)):
        y = top + HEADING_HEIGHT + row * BAR_PITCH
        ours = prefix == "kiln"
        ink, baseline = INK if ours else FAINT, y + BAR_HEIGHT - 2
        length = (rate or 0) / most * (PANEL_WIDTH - NAME_WIDTH - FIGURE_WIDTH)
        parts.append(text(left, baseline, name, 11, ink, ours))
        if rate is not None:
            parts.append(f'<rect x="{start:.1f}" y="{y:.1f}" width="{length:.1f}" '
                         f'height="{BAR_HEIGHT}" rx="2" fill="{colour}"/>')
        parts.append(text(start + length + 5, baseline, "–" if rate is None else f"{rate:.0f}", 11,
                          ink, ours))
    return parts


def render(results: Results) -> str | None:
    """None where the run has no figure to show."""
    fields = {case.workload: field for case, field in results.cases().items()
              if (case.section, case.elements) == ("throughput", FULL_SIZE)}
    libraries = [library for library in LIBRARIES
                 if any(best_rate(field, library[0]) for field in fields.values())]
    if not libraries:
        return None
    rates = {workload: [best_rate(field, prefix) for prefix, _, _ in libraries]
             for workload, field in fields.items()}
    most = max(rate or 0 for row in rates.values() for rate in row)
    judged = judge(results)
    ratios = {verdict.case.workload: verdict.ratio for verdict in judged[BEST_PEER]}
    means = [f"; their geometric mean is {one.ratio:.2f}×" for one in judged[MEAN] if one.ratio]

    pitch = HEADING_HEIGHT + len(libraries) * BAR_PITCH + PANEL_GAP
    height = TOP + -(-len(fields) // COLUMNS) * pitch - PANEL_GAP + FOOT
    title = f"Throughput in GB/s on an {results.notes.get('card', 'unnamed card')}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'height="{height}" role="img" font-family="Helvetica, Arial, sans-serif">',
        f"<title>{escape(title)}</title>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="8" fill="#fff" '
        f'stroke="{RULE}"/>',
        text(MARGIN, 42, title, 20, bold=True),
        text(MARGIN, 65, "Longer is faster. Each heading gives kiln's speed over the best peer's"
             f"{''.join(means)}.", 13, FAINT)]
    for index, workload in enumerate(fields):
        row, column = divmod(index, COLUMNS)
        parts += panel(MARGIN + column * (PANEL_WIDTH + GUTTER), TOP + row * pitch, workload,
                       rates[workload], libraries, ratios.get(workload), most)
    parts.append(text(MARGIN, height - 18, "268 million elements, device time, results checked. "
                      "Each peer at its best: PyTorch eager or compiled, CuPy from strings or "
                      "built in. A dash is no entry.", 11, FAINT))
    return "\n".join([*parts, "</svg>\n"])
