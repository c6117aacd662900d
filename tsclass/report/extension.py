"""The rows on `rp-filters`, our own method, in reproduction.md."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any

from tsclass.data.archive.catalogue import (
    HOMENDA_SETS,
    RECORDED_SETS,
    SCOPES,
    UEA_DEVELOPMENT_SETS,
    current_name,
)
from tsclass.methods import METHODS
from tsclass.report.claims import PROPOSED
from tsclass.report.published import accuracies_on_resamples, published_elsewhere, published_table
from tsclass.report.results import Column, Results, mean_over, shared_sets
from tsclass.report.significance import difference, difference_cells

EXTENSION = "rp-filters"
PEERS = {
    "hivecote2": "HIVE-COTE 2",
    "multirocket_hydra": "MultiRocket-Hydra",
    "minirocket": "MiniRocket",
    "inceptiontime": "InceptionTime",
    "resnet_1d": "ResNet of Fawaz et al.",
}
_ON_RESAMPLES = {
    **{peer: title for peer, title in PEERS.items() if peer != "resnet_1d"},
    "h_inceptiontime": "H-InceptionTime",
    "rdst": "RDST",
    "quant": "QUANT",
}
UEA_SCOPES = {"development": UEA_DEVELOPMENT_SETS, "other": ("BasicMotions", "Cricket")}

Rows = Iterator[list[Any]]


def _against(ours: Column, theirs: Column, among: Sequence[str], scope: str) -> list[str]:
    sets = shared_sets(ours, among=among)
    means = (f"{mean_over(column, sets):.3f}" if sets else "" for column in (ours, theirs))
    return [
        f"{scope}: {len(sets)} of {len(among)}",
        *means,
        *difference_cells(difference(ours, theirs, sets)),
    ]


def against_peers(results: Results, method: str = EXTENSION, peers: Iterable[str] = PEERS) -> Rows:
    ours = results.column(method, RECORDED_SETS, "current")
    for peer in peers:
        for scope, among in SCOPES.items():
            yield [
                PEERS[peer] * (scope == "all"),
                *_against(ours, published_elsewhere()[peer], among, scope),
            ]


def against_papers(results: Results) -> Rows:
    second = published_table("homenda_table1")
    for table, method, among in (
        (published_table("table2"), PROPOSED, RECORDED_SETS),
        *((second, method, HOMENDA_SETS) for method in second.methods),
    ):
        sides = results.column(EXTENSION, among, table.edition), table.column(method)
        yield [
            f"{METHODS[method].title}, as printed",
            *_against(*sides, among, f"{table.edition} splits"),
        ]


def _resampled(results: Results, count: int) -> Results:
    return Results(results.folder, results.changes, 1, dict.fromkeys(range(count), 0))


def _published_mean(peer: str, among: Iterable[str], count: int) -> Column:
    accuracies = accuracies_on_resamples(peer)
    return {name: fmean(accuracies[current_name(name)][:count]) for name in among}


def on_resamples(results: Results) -> Rows:
    """Over the bake-off's 30 resamples. Only the best peer is shown on the development sets too."""
    ours = _resampled(results, 30).column(EXTENSION, RECORDED_SETS, "current")
    for peer, title in _ON_RESAMPLES.items():
        theirs = _published_mean(peer, RECORDED_SETS, 30)
        for scope in reversed(SCOPES) if peer == "hivecote2" else ["other"]:
            yield [title * (scope == "other"), *_against(ours, theirs, SCOPES[scope], scope)]


def on_several_channels(results: Results) -> Rows:
    for scope, among in UEA_SCOPES.items():
        ours = _resampled(results, 5).column(EXTENSION, among, "current")
        theirs = _published_mean("hivecote2", among, 5)
        yield [PEERS["hivecote2"] * (scope != "other"), *_against(ours, theirs, among, scope)]


def minutes_a_resample(results: Results) -> float:
    """Of one core, to train and test on all the sets; 0 unless all have been run."""
    resampled = _resampled(results, 30)
    by_set = [resampled.runs(EXTENSION, name, "current") for name in RECORDED_SETS]
    return all(by_set) * sum(run.cpu_seconds for runs in by_set for run in runs) / 30 / 60
