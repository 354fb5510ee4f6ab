"""Matplotlib figures of a run. They need no display; keep one with its `savefig`."""
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from .fields import RunError
from .run import History, Run

MAX_SLICE_EDGE = 2048
MAX_CURVES = 20


def slice_plot(run: Run, axis: int, position: float | None = None, name: str = "temperature",
               time: float | None = None) -> Figure:
    """The plane across an axis (0 to 2) at `position` meters, or else through the largest value.

    A vector shows as its magnitude. Of a very wide world, only the part around the largest value shows.
    """
    file = run.field_file(time)
    bounds = file.bounds()
    focus = file.peak(name) or [low for low, _ in bounds]
    box = [_window(low, high, middle) for (low, high), middle in zip(bounds, focus)]
    layer = focus[axis] if position is None else file.voxel_at(axis, position)
    box[axis] = (layer, layer + 1)
    field = file.read(name, tuple(box))
    values = field.values.squeeze(axis)
    if values.ndim == 3:
        values = np.linalg.norm(values, axis=2)

    across, up = (other for other in range(3) if other != axis)
    extent = [*field.edges(across)[[0, -1]], *field.edges(up)[[0, -1]]]
    slenderness = (extent[3] - extent[2]) / (extent[1] - extent[0])
    axes = _axes(height=float(np.clip(1 + 4.6 * slenderness, 2, 4.8)))
    image = axes.imshow(values.T, origin="lower", extent=extent, cmap="plasma", interpolation="nearest",
                        aspect="equal" if 1 / 15 < slenderness < 15 else "auto")
    axes.figure.colorbar(image, label=_with_unit(name.replace("_", " "), run.unit(name)), format="%g")
    meters = EngFormatter("m")
    for side, index in ((axes.xaxis, across), (axes.yaxis, up)):
        side.set(label_text="xyz"[index], major_formatter=meters, major_locator=MaxNLocator(5, steps=[1, 2, 5, 10]))
    when = "steady" if run.steady else f"t = {field.time:g} s"
    axes.set_title(f"{'xyz'[axis]} = {meters(field.centers(axis)[0])}, {when}", fontsize="medium")
    return axes.figure


def probe_plot(run: Run, history: History) -> Figure:
    """The temperatures of the probes and the named bodies."""
    return _curves(history, ("probe.", "body."), _with_unit("temperature", run.unit()))


def ledger_plot(run: Run, history: History) -> Figure:
    """Where the stored heat came from."""
    figure = _curves(history, ("energy.",), "power (W)" if run.steady else "energy (J)")
    # The stored heat comes first, and often equals another entry, which would hide a thin line.
    axes = figure.axes[0]
    for line in (axes.lines[0], axes.get_legend().get_lines()[0]):
        line.set(linewidth=6, alpha=0.35)
    return figure


def awake_plot(run: Run, history: History) -> Figure:
    """How many sections each step solved."""
    figure = _curves(history, ("sections.",), "sections")
    figure.axes[0].set_ylim(bottom=0)
    figure.axes[0].yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def pool_plot(run: Run, history: History) -> Figure:
    """The size of each beam's melt pool."""
    figure = _curves(history, ("pool.",), "melt pool")
    figure.axes[0].yaxis.set_major_formatter(EngFormatter("m"))
    return figure


HISTORY_PLOTS = {"probes": probe_plot, "ledger": ledger_plot, "awake": awake_plot, "pool": pool_plot}


def _curves(history: History, prefixes: tuple[str, ...], label: str) -> Figure:
    columns = [name for name in history if name.startswith(prefixes)]
    if not columns:
        raise RunError(f"history.csv has no column that starts with {' or '.join(prefixes)}")
    axes = _axes(height=3.6)
    marker = "o" if len(history["time"]) < 3 else ""
    lines = [axes.plot(history["time"], history[name], marker=marker, linestyle="-" if n < 10 else "--")[0]
             for n, name in enumerate(columns[:MAX_CURVES])]
    _legend(axes, lines, [name.split(".", 1)[1] for name in columns])
    axes.set(xlabel="time (s)", ylabel=label)
    axes.grid(alpha=0.3)
    return axes.figure


def _legend(axes: Axes, lines: Sequence[Any], names: Sequence[str]) -> None:
    title = f"first {len(lines)} of {len(names)}" if len(lines) < len(names) else None
    legend = axes.legend(lines, ["-"] * len(lines), title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False,
                         fontsize="small" if len(lines) <= 10 else "x-small", labelspacing=0.3)
    # Given directly, a name would vanish for a leading underscore and be read as TeX between dollar signs.
    for text, name in zip(legend.get_texts(), names):
        text.set(text=name if len(name) <= 28 else name[:27] + "…", parse_math=False)


def _axes(height: float) -> Axes:
    return Figure(figsize=(6.4, height), layout="constrained").subplots()


def _window(low: int, high: int, middle: int) -> tuple[int, int]:
    first = max(low, min(middle - MAX_SLICE_EDGE // 2, high - MAX_SLICE_EDGE))
    return first, min(high, first + MAX_SLICE_EDGE)


def _with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label
