"""A benchmark's output for a paper: tables, tests, figures, a report, and files for tsml-eval."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from tsclass._core.output import as_csv, write_text
from tsclass.experiments.records import Record, file_name
from tsclass.report.benchmark import arrays_of
from tsclass.report.figures import Drawing, rank_drawing
from tsclass.report.significance import ALPHA, Ranking, difference, holm, ranking
from tsclass.report.text import latex_table, markdown_table, picture, plain_table, render, to_html

_MOST_SCATTER_PLOTS = 24
Pairs = dict[tuple[str, str], pd.DataFrame]


def write_benchmark_files(
    runs: pd.DataFrame, published: pd.DataFrame, against: list[str], resamples: int, out: Path
) -> str:
    """Write the files, and return the summary and the tests as text."""
    write_text(out / "runs.csv", as_csv(_rows(runs)))
    if runs.empty:
        return ""
    ours, datasets = list(runs.method.unique()), runs.dataset.unique()
    both = pd.concat([runs, published.astype({"resample": int, "accuracy": float})])
    # A row for each split, with the mean over seeds.
    splits = both.pivot_table("accuracy", ["dataset", "resample"], "method").reindex(
        columns=[*ours, *against]
    )
    is_whole = splits.groupby("dataset").count().reindex(datasets) == resamples
    means = (
        splits.groupby("dataset").mean().reindex(datasets).where(is_whole).dropna(axis=1, how="all")
    )
    spreads = (
        both.groupby(["dataset", "method"])
        .accuracy.std()
        .unstack()
        .reindex_like(means)
        .where(is_whole)
    )
    shared = means.dropna()

    pairs = {pair: splits[list(pair)].dropna() for pair in combinations(splits, 2)}
    pairs = {pair: found for pair, found in pairs.items() if pair[0] in ours and len(found)}
    tests, summary = _tests(pairs), _summary(runs, shared)
    texts = means.map("{:.3f}".format) + spreads.map(" ± {:.3f}".format).where(spreads.notna(), "")
    header, *table = _rows(texts.where(means.notna(), "").reset_index(names="dataset"))
    table.append(
        [f"Mean of {len(shared)}", *(f"{mean:.3f}" * bool(len(shared)) for mean in shared.mean())]
    )
    numbers = means.join(spreads.add_suffix("_sd")).reset_index(names="dataset")
    files = {
        "table.csv": numbers,
        "summary.csv": summary,
        "wilcoxon.csv": tests,
        "published.csv": published,
    }
    for name, frame in files.items():
        write_text(out / name, as_csv(_rows(frame)))
    write_text(
        out / "table.md", f"Test accuracy, and its spread.\n\n{markdown_table(header, table)}\n"
    )
    write_text(out / "table.tex", f"% Test accuracy, and its spread.\n{latex_table(header, table)}")

    with rc_context({"text.parse_math": False}):
        drawings = list(_drawings(shared, pairs, summary))
        for drawing in drawings:
            drawing.write(out)
    shown = [_rows(frame.round(4)) for frame in (summary, tests)]
    lacking = {
        name: list(means.index[~is_whole[name]]) for name in splits if not is_whole[name].all()
    }
    page = render(
        "benchmark.md", summary=shown[0], tests=shown[1], header=header, rows=table,
        n_shared=len(shared), resamples=resamples, lacking=lacking,
        failures=runs.attrs["failures"], has_published=bool(against),
        pictures=[picture(drawing.png, drawing.caption) for drawing in drawings],
    )  # fmt: skip
    write_text(out / "report.html", to_html(page, "tsclass: a benchmark"))
    notes = [
        f"{name} lacks some of the same splits of {len(sets)} of the sets."
        for name, sets in lacking.items()
    ]
    return "\n\n".join([*(plain_table(rows[0], rows[1:]) for rows in shown if rows[1:]), *notes])


def _rows(frame: pd.DataFrame) -> list[list[Any]]:
    return [list(frame), *frame.astype(object).where(frame.notna(), "").to_numpy().tolist()]


def _summary(runs: pd.DataFrame, shared: pd.DataFrame) -> pd.DataFrame:
    """Means over the sets that every method has in full."""
    others = ["balanced_accuracy", "log_loss", "auc", "seconds"]
    by_set = runs[runs.dataset.isin(shared.index)].groupby(["method", "dataset"])[others].mean()
    ranks = (-shared.round(3)).rank(axis=1).mean()
    summary = pd.DataFrame({"sets": len(shared), "accuracy": shared.mean(), "mean_rank": ranks})
    summary = summary.join(by_set.groupby("method").mean())
    return summary.sort_values("mean_rank").reset_index(names="method")


def _tests(pairs: Pairs) -> pd.DataFrame:
    """Wilcoxon's test over the sets, each as its mean over the splits that both methods have."""
    rows = []
    for (first, second), found in pairs.items():
        by_set = found.groupby("dataset").mean()
        if gap := difference(by_set[first].to_dict(), by_set[second].to_dict()):
            rows.append(
                [
                    first,
                    second,
                    gap.sets,
                    len(found),
                    gap.mean,
                    gap.wins,
                    gap.ties,
                    gap.losses,
                    gap.p,
                ]
            )
    names = ["method", "against", "sets", "splits", "difference", "wins", "ties", "losses", "p"]
    tests = pd.DataFrame(rows, columns=names)
    return tests.assign(p_holm=holm(tests.p.tolist()))


def _wilcoxon_ranking(shared: pd.DataFrame) -> Ranking | None:
    columns = shared.to_dict()
    if not columns or not (order := ranking(columns)):
        return None
    pairs, p = (
        list(combinations(columns, 2)),
        {name: dict.fromkeys(columns, 1.0) for name in columns},
    )
    raw = [difference(columns[a], columns[b]).p for a, b in pairs]  # type: ignore[union-attr]
    for (a, b), corrected in zip(pairs, holm(raw), strict=True):
        p[a][b] = p[b][a] = float(corrected)
    return replace(order, critical_difference=None, pairwise_p=p)


def _drawings(shared: pd.DataFrame, pairs: Pairs, summary: pd.DataFrame) -> Iterator[Drawing]:
    if order := _wilcoxon_ranking(shared):
        caption = (
            "Mean ranks by accuracy. A bar joins methods of which no two differ by Wilcoxon's test "
            f"at {ALPHA}, with Holm's correction over all pairs."
        )
        yield rank_drawing("critical_difference", caption, {f"{order.sets} sets": order})
    if shown := list(pairs.items())[:_MOST_SCATTER_PLOTS]:
        across = min(len(shown), 3)
        down = ceil(len(shown) / across)
        figure = Figure(figsize=(3.3 * across, 3.3 * down), layout="constrained")
        for place, ((first, second), found) in enumerate(shown, 1):
            by_set = found.groupby("dataset").mean()
            limits = min(0.9, by_set.min().min()) - 0.02, 1.02
            axes = figure.add_subplot(down, across, place, xlim=limits, ylim=limits, aspect=1)
            axes.axline((0, 0), (1, 1), color="0.7", linewidth=0.8)
            axes.scatter(by_set[second], by_set[first], 14, zorder=2)
            axes.set(xlabel=second, ylabel=first)
        yield Drawing(
            "scatter", "Accuracy of each pair of methods, with a point for each set.", figure
        )
    if len(timed := summary.dropna(subset="seconds")):
        figure = Figure(figsize=(6, 4), layout="constrained")
        axes = figure.add_subplot(
            xscale="log", xlabel="Seconds to fit and predict", ylabel="Accuracy"
        )
        axes.scatter(seconds := timed.seconds.clip(1e-3), timed.accuracy)
        for name, *point in zip(timed.method, seconds, timed.accuracy, strict=True):
            axes.annotate(name, tuple(point), (4, 4), textcoords="offset points")
        axes.margins(0.2)
        yield Drawing("accuracy_time", "Mean accuracy against the mean time of a run.", figure)


def export_tsml(records: list[Record], folder: Path) -> None:
    """METHOD/Predictions/SET/testResampleN.csv, of seed 0. Classes are numbered in order."""
    for record in (record for record in records if record.seed == 0):
        truth, predicted, shares = arrays_of(record)
        shares = np.eye(len(record.classes))[predicted] if shares is None else shares
        method, dataset = file_name(record.method), file_name(record.dataset)
        fit = round(1000 * (record.fit_seconds or 0))
        predict = round(1000 * record.seconds) - fit
        lines = [
            f"{dataset},{method},TEST,{record.resample},MILLISECONDS,Written by tsclass",
            str(record.settings),
            f"{record.accuracy},{fit},{predict},-1,-1,{len(record.classes)},N/A,-1,-1",
            *(
                f"{true},{guess},,{','.join(f'{share:.9g}' for share in row)}"
                for true, guess, row in zip(truth, predicted, shares.tolist(), strict=True)
            ),
        ]
        path = folder / method / "Predictions" / dataset / f"testResample{record.resample}.csv"
        write_text(path, "\n".join(lines) + "\n")
