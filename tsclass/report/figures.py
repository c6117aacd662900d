"""Figures 5 to 7 of the first paper, ours against the published, and our extension's rank."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scikit_posthocs import critical_difference_diagram

from tsclass._core.atomic import write_atomically
from tsclass._core.output import as_csv, count, write_text
from tsclass.data.archive.catalogue import HOMENDA_SETS, NAKANO_SETS, RECORDED_SETS
from tsclass.methods import METHODS
from tsclass.report.extension import EXTENSION, PEERS
from tsclass.report.published import (
    first_paper_columns,
    published_elsewhere,
    published_table,
)
from tsclass.report.results import Column, Results, category_means, mean_over, shared_sets
from tsclass.report.significance import ALPHA, FEWEST_SETS, Ranking, ranking, show_p

_COLORS = ("#9ecae1", "#4292c6", "#fdae6b", "#d94801")
_BARS_MEAN = f"A bar joins methods that Nemenyi's test does not tell apart at {ALPHA}."


@dataclass(frozen=True)
class Drawing:
    """A figure, and for a critical difference diagram its p-value matrices as CSV."""

    name: str
    caption: str
    figure: Figure
    p_values: str = ""

    @cached_property
    def png(self) -> bytes:
        file = io.BytesIO()
        self.figure.savefig(file, format="png", dpi=110, metadata={"Software": None})
        return file.getvalue()

    def write(self, folder: Path) -> None:
        """As PNG and PDF, with any p-values beside them."""
        with write_atomically(folder / f"{self.name}.png") as file:
            file.write(self.png)
        self.figure.set_layout_engine("none")  # the PNG's layout serves
        with (
            write_atomically(folder / f"{self.name}.pdf") as file,
            rc_context({"pdf.fonttype": 42}),
        ):
            self.figure.savefig(file, format="pdf", metadata={"CreationDate": None})
        if self.p_values:
            write_text(folder / f"{self.name}_p_values.csv", self.p_values)


def result_drawings(results: Results) -> Iterator[Drawing]:
    """Each figure that there are runs for. Figures 5 to 7 always have the paper's panel."""
    departures = results.departures()
    for drawing in (
        _by_category(results),
        _critical_difference(results, by_category=False),
        _critical_difference(results, by_category=True),
        _against_published(results),
        _extension(results),
    ):
        if drawing:
            if departures:
                drawing.figure.suptitle(f"Not the paper's settings: {', '.join(departures)}")
            yield drawing


def _panels(
    results: Results, methods: list[str]
) -> Iterator[tuple[str, dict[str, Column], list[str]]]:
    """The paper's columns and ours, on the same sets. Too few of ours leave the paper's alone."""
    paper = {method: first_paper_columns()[method] for method in methods}
    ours = {method: results.column(method) for method in methods}
    sets = shared_sets(*ours.values())
    if len(sets) < FEWEST_SETS:
        lack = f"our runs cover all these methods on {count(len(sets), 'set')}"
        yield f"Published, {len(NAKANO_SETS)} sets ({lack})", paper, list(NAKANO_SETS)
    else:
        yield f"Published, {len(sets)} sets", paper, sets
        yield f"Ours, the same {len(sets)} sets", ours, sets


def _by_category(results: Results) -> Drawing:
    table = published_table("table5")
    panels = list(_panels(results, [method for method in table.methods if method.startswith("rp")]))
    figure = Figure(figsize=(9, 0.5 + 2.8 * len(panels)), layout="constrained")
    for axes, (title, columns, sets) in zip(_rows(figure, len(panels)), panels, strict=True):
        for i, (method, column) in enumerate(columns.items()):
            means = category_means(column, sets)
            categories = [category for category in table.rows if category in means]
            places = np.arange(len(categories)) + (i - 1.5) * 0.2
            heights = [means[category] for category in categories]
            axes.bar(places, heights, 0.2, color=_COLORS[i], label=METHODS[method].title)
        axes.set_xticks(range(len(categories)), categories)
        axes.set(title=title, ylabel="Mean accuracy", ylim=(0, 1), axisbelow=True)
        axes.grid(axis="y", color="0.9")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return Drawing("figure5", "Figure 5: the methods on recurrence plots, by category.", figure)


def _critical_difference(results: Results, *, by_category: bool) -> Drawing | None:
    rankings = {}
    for title, columns, sets in _panels(results, list(published_table("table2").methods)):
        titled = {
            METHODS[m].title: category_means(c, sets) if by_category else {s: c[s] for s in sets}
            for m, c in columns.items()
        }
        if order := ranking(titled):
            rankings[f"{title}, in {order.sets} categories" if by_category else title] = order
    name, number, over = (
        ("figure7", 7, "categories") if by_category else ("figure6", 6, "data sets")
    )
    caption = (
        f"Figure {number}: mean ranks over the {over}. {_BARS_MEAN} The published ranks include "
        "the printed TSBF column, which does not seem to belong to its rows."
    )
    return rank_drawing(name, caption, rankings) if rankings else None


def rank_drawing(name: str, caption: str, rankings: Mapping[str, Ranking]) -> Drawing:
    """A critical difference diagram for each ranking, one above the other."""
    figure = Figure(
        figsize=(9, sum(max(3, 0.3 * len(r.ranks)) for r in rankings.values())),
        layout="constrained",
    )
    rows: list[list[str]] = []
    for axes, (title, order) in zip(_rows(figure, len(rankings)), rankings.items(), strict=True):
        critical_difference_diagram(
            order.ranks,
            _least_p_between(order),
            alpha=ALPHA,
            ax=axes,
            label_fmt_left="{label} ({rank:.2f}) ",
            label_fmt_right=" ({rank:.2f}) {label}",
            color_palette=dict.fromkeys(order.ranks, "0.25"),
            elbow_props={"linewidth": 0.8},
            marker_props={"s": 14},
            crossbar_props={"color": _COLORS[-1], "linewidth": 3},
            text_h_margin=0.2,
        )
        axes.set_xlim(0.5, len(order.ranks) + 0.5)
        axes.set_xticks(range(1, len(order.ranks) + 1))
        critical = (
            order.critical_difference and f"; critical difference {order.critical_difference:.2f}"
        )
        axes.set_title(
            f"{title}\nFriedman p: {show_p(order.p)}{critical or ''}", fontsize=11, pad=22
        )
        methods = sorted(order.ranks)
        rows = rows or [["panel", "method", "mean_rank", *methods]]
        for method, rank in order.ranks.items():
            p_values = (f"{order.pairwise_p[method][other]:.4f}" for other in methods)
            rows.append([title, method, f"{rank:.3f}", *p_values])
    return Drawing(name, caption, figure, as_csv(rows))


def _least_p_between(order: Ranking) -> pd.DataFrame:
    """A bar passes over every method between its ends, so no two of those may differ."""
    methods = list(order.ranks)
    p = pd.DataFrame(order.pairwise_p).loc[methods, methods].to_numpy()
    least = [
        [p[min(i, j) : max(i, j) + 1, min(i, j) : max(i, j) + 1].min() for j in range(len(p))]
        for i in range(len(p))
    ]
    return pd.DataFrame(least, methods, methods)


def _against_published(results: Results) -> Drawing | None:
    second = published_table("homenda_table1")
    pairs = {m: (results.column(m), paper) for m, paper in first_paper_columns().items()}
    pairs |= {
        m: (results.column(m, HOMENDA_SETS, "current"), second.column(m)) for m in second.methods
    }
    pairs = {method: pair for method, pair in pairs.items() if pair[0]}
    if not pairs:
        return None
    across = min(len(pairs), 4)
    down = ceil(len(pairs) / across)
    figure = Figure(figsize=(0.6 + 2.5 * across, 0.4 + 2.7 * down), layout="constrained")
    for i, (method, (ours, paper)) in enumerate(pairs.items(), start=1):
        axes = figure.add_subplot(down, across, i, xlim=(0, 1.03), ylim=(0, 1.03), aspect=1)
        axes.axline((0, 0), (1, 1), color="0.7", linewidth=0.8)
        axes.scatter([paper[name] for name in ours], list(ours.values()), 12, _COLORS[1], zorder=2)
        means = f"ours {mean_over(ours, ours):.3f}, paper {mean_over(paper, ours):.3f}"
        axes.set_title(f"{METHODS[method].title}, {count(len(ours), 'set')}\n{means}", fontsize=10)
    figure.supxlabel("Published accuracy")
    figure.supylabel("Our accuracy")
    caption = "Ours against the published accuracy after the errata, a point for each data set."
    return Drawing("ours_against_published", caption, figure)


def _extension(results: Results) -> Drawing | None:
    ours = results.column(EXTENSION, RECORDED_SETS, "current")
    columns = {f"{METHODS[EXTENSION].title} (ours)": ours}
    order = ranking(columns | {title: published_elsewhere()[peer] for peer, title in PEERS.items()})
    if order is None or order.sets < FEWEST_SETS:
        return None
    seeds = results.seed_range(EXTENSION, ours, "current")
    title = f"Not in the papers: {order.sets} sets, current splits, our seeds: {seeds}"
    caption = f"Our extension among classifiers published elsewhere. {_BARS_MEAN}"
    return rank_drawing("extension_ranks", caption, {title: order})


def _rows(figure: Figure, number: int) -> list[Axes]:
    return list(figure.subplots(number, squeeze=False)[:, 0])
