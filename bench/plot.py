"""Tick time against agents, as an SVG picture with logarithmic axes."""

from math import ceil, floor, log10

from bench.runner import Run

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 70, 560, 40, 345
COLOURS = ("#c2410c", "#1d4ed8")


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def stroke(points: list[tuple[float, float]], colour: str, width: int = 1,
           dashed: bool = False) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return (f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="{width}" '
            f'stroke-dasharray="{"5 4" if dashed else "none"}"/>')


def tick_time_svg(series: dict[str, list[tuple[int, Run]]], period: float) -> str:
    """`series` holds, under each label, the runs by rising number of agents."""
    counts = sorted({agents for points in series.values() for agents, _ in points})
    runs = [run for points in series.values() for _, run in points]
    low = floor(log10(min(run.mean for run in runs)))
    high = ceil(log10(max(period, *(run.p99 for run in runs))))

    def x(agents: int) -> float:
        return LEFT + (RIGHT - LEFT) * log10(agents / counts[0]) / log10(counts[-1] / counts[0])

    def y(milliseconds: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (log10(milliseconds) - low) / (high - low)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
             text(LEFT, TOP - 18, "Milliseconds a tick in the demo village", "start"),
             text((LEFT + RIGHT) / 2, BOTTOM + 42, "Villagers")]
    for value in (10.0 ** power for power in range(low, high + 1)):
        parts += [stroke([(LEFT, y(value)), (RIGHT, y(value))], "#ddd"),
                  text(LEFT - 8, y(value) + 4, f"{value:g}", "end")]
    for agents in counts:
        parts += [stroke([(x(agents), TOP), (x(agents), BOTTOM)], "#ddd"),
                  text(x(agents), BOTTOM + 20, f"{agents:,}")]
    parts += [stroke([(LEFT, y(period)), (RIGHT, y(period))], "#222"),
              text(LEFT + 6, y(period) - 6, f"{1000 / period:.0f} Hz period", "start")]
    legend = TOP + 10
    for colour, (label, points) in zip(COLOURS, series.items()):
        for name, dashed in (("p99", True), ("mean", False)):
            curve = [(x(agents), y(getattr(run, name))) for agents, run in points]
            parts += [stroke(curve, colour, 2, dashed),
                      stroke([(RIGHT + 12, legend), (RIGHT + 36, legend)], colour, 2, dashed),
                      text(RIGHT + 42, legend + 4, f"{label}, {name}", "start", colour)]
            legend += 22
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
                      'font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])
