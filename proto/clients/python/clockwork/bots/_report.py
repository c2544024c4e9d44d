"""A test's report as text, and as one self-contained HTML page."""

from html import escape
from typing import Any, Optional

Report = dict[str, Any]
Table = list[list[str]]
Series = dict[str, list[tuple[float, float]]]

COUNTS = ("done", "failed", "cancelled", "unfinished", "errors")
LATENCIES = ("p50", "p95", "p99", "max")
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8c6d00", "#56b4e9", "#555555")
WIDTH, HEIGHT, MARGIN = 760, 200, 56
STYLE = """body { font: 15px system-ui, sans-serif; max-width: 860px; margin: 2em auto }
table { border-collapse: collapse; margin: 1em 0 } svg { width: 100%; font-size: 12px }
th, td { padding: .25em .7em; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, td:first-child, .words th, .words td { text-align: left }
.words td { overflow-wrap: anywhere }"""


def number(value: Optional[float]) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"


def printable(words: str) -> str:
    """A server's words must not act on the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in words)


def actions_table(report: Report) -> Table:
    return [["action", *COUNTS, *(f"{name} ms" for name in LATENCIES)],
            *([name, *(number(figures.get(key)) for key in COUNTS + LATENCIES)]
              for name, figures in report["actions"].items())]


def errors_table(report: Report) -> Table:
    return [["errors in", "count", "the first", "place"],
            *([kind["in"], number(kind["count"]), f"{kind['type']}: {kind['first_message']}",
               kind["place"]] for kind in report["errors"])]


def thresholds_table(report: Report) -> Table:
    return [["threshold", "measured", "verdict"],
            *([each["threshold"], "nothing" if each["value"] is None else number(each["value"]),
               "met" if each["passed"] else "MISSED"] for each in report["thresholds"])]


def headline(report: Report) -> str:
    outcome = "passed" if report["passed"] else "FAILED"
    cause = f", cut short: {report['cut_short']}" if report["cut_short"] else ""
    return f"{report['bots']:,} bots in {report['seconds']:.1f} s: {outcome}{cause}"


def lag_line(report: Report) -> str:
    lag = report["lag"]
    return (f"The generator's lag, which is part of every action's time: "
            f"p50 {number(lag.get('p50'))} ms, p99 {number(lag.get('p99'))} ms.")


def progress_line(sample: dict[str, Any]) -> str:
    return (f"{sample['seconds']:5.0f} s {sample['bots']:7,} bots {sample['done']:7,} done "
            f"{sample['failed']:6,} failed {sample['errors']:6,} errors")


def aligned(table: Table, left: bool) -> str:
    rows = [[printable(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(cell.ljust(width) if left or not index else cell.rjust(width)
                               for index, (cell, width) in enumerate(zip(row, widths))).rstrip()
                     for row in rows)


def text(report: Report) -> str:
    parts = [aligned(actions_table(report), False), lag_line(report)]
    if report["errors"]:
        parts.append(aligned(errors_table(report), True))
    return "\n\n".join([*parts, aligned(thresholds_table(report), True),
                        printable(headline(report))])


def html_table(table: Table, words: bool = False) -> str:
    rows = ("<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for index, row in enumerate(table) for tag in ["td" if index else "th"])
    return ('<table class="words">' if words else "<table>") + "".join(rows) + "</table>"


def chart(title: str, series: Series, seconds: float) -> str:
    top = max((value for points in series.values() for _, value in points), default=0) or 1
    shapes, legend = [], []
    for share in (0, 0.5, 1):
        y = HEIGHT * (1 - share)
        shapes.append(f'<path d="M0 {y}H{WIDTH}" stroke="#ddd"/>'
                      f'<text x="-6" y="{y + 4}" text-anchor="end">{number(top * share)}</text>'
                      f'<text x="{WIDTH * share}" y="{HEIGHT + 18}" text-anchor="middle">'
                      f'{number(seconds * share)} s</text>')
    for index, (name, points) in enumerate(series.items()):
        colour = COLOURS[index % len(COLOURS)]
        path = " ".join(f"{WIDTH * x / (seconds or 1):.1f},{HEIGHT * (1 - y / top):.1f}"
                        for x, y in points)
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        legend.append(f'<span style="color:{colour}">&#9632;</span> {escape(name)}')
    return (f'<h2>{title}</h2><p>{" &nbsp; ".join(legend)}</p><svg role="img" aria-label="{title}" '
            f'viewBox="{-MARGIN} -10 {WIDTH + MARGIN + 24} {HEIGHT + 36}">{"".join(shapes)}</svg>')


def charts(report: Report) -> str:
    samples, seconds = report["timeline"], report["seconds"]

    def counts(*names: str) -> Series:
        return {name: [(each["seconds"], each[name]) for each in samples] for name in names}

    latencies = {name: [(each["seconds"], each["p99"][name]) for each in samples
                        if name in each["p99"]] for name in report["actions"]}
    # Each action has its own scale, since a walk would flatten a chat.
    return "".join([chart("Bots", counts("bots"), seconds),
                    chart("Actions in each second", counts("done", "failed", "errors"), seconds),
                    *(chart(f"{escape(name)}, in ms", {"p99 of each second": points}, seconds)
                      for name, points in latencies.items() if points)])


def page(report: Report) -> str:
    errors = html_table(errors_table(report), True) if report["errors"] else ""
    return (f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>Bots</title>'
            f"<style>{STYLE}</style><h1>{escape(headline(report))}</h1>"
            f"{html_table(thresholds_table(report), True)}{html_table(actions_table(report))}"
            f"<p>{escape(lag_line(report))}</p>{errors}{charts(report)}</html>\n")
