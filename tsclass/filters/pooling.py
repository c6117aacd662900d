"""Fixed filters over each band, and what is kept of their responses.

The ideas are those of MiniRocket (biases from the data, share above the bias), MultiRocket (mean
excess, mean place, longest run) and Hydra (competition within groups of filters).
"""

from typing import Any

import numpy as np

from tsclass._core.series_list import SeriesList
from tsclass._kernels.compiling import inlined, kernel
from tsclass._kernels.lanes import (
    full_like,
    greater,
    if_at_most,
    lesser,
    load,
    pointer,
    registers,
    root,
    store,
)
from tsclass.filters.bands import FILTERS, TAPS, VECTORS, draw_band
from tsclass.filters.snippets import cut_snippets, match_snippets

_RIVALS = VECTORS  # filters compete with those in the same lane of the other vectors
FEATURES_PER_BAND = 4 * FILTERS
_SHARE, _EXCESS, _PLACE, _RUN, _LONGEST, _STARTS, _TOP = range(7)
_TILE = 32
_SUM_VECTORS, _RESPONSE_VECTORS = 8 * _RIVALS, _TILE * _RIVALS
_CASES_PER_BAND = 16
# Responses this close differ by rounding error, as they do on a flat stretch.
_TIE = 1e-5


def table_shape(bands: np.ndarray) -> tuple[int, int, int]:
    """Each band has a table with a column for each filter, or for each snippet."""
    return len(bands), max(TAPS + 1, int(bands["dimension"].max()) + 2), FILTERS


def draw_filters(bands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Random weights that sum to zero, and after them a row for the biases."""
    filters = np.zeros(table_shape(bands), np.float32)
    filters[:, : TAPS + 1] = rng.standard_normal((len(bands), TAPS + 1, FILTERS), np.float32)
    weights = filters[:, :TAPS]
    weights -= weights.mean(axis=1, keepdims=True)
    weights /= np.abs(weights).sum(axis=1, keepdims=True)
    filters[:, TAPS] *= 10 * _TIE  # so that a bias never equals the response to a flat stretch
    return filters


def draw_bias_sample(series: SeriesList, rng: np.random.Generator) -> SeriesList:
    """The series that biases and snippets come from: 256, or fewer if they are very long."""
    affordable = 2**22 * len(series) // len(series.values)
    count = min(len(series), max(_CASES_PER_BAND, min(256, affordable)))
    return series.take(rng.choice(len(series), count, replace=False))


def set_biases(
    series: SeriesList,
    bands: np.ndarray,
    chosen: np.ndarray,
    filters: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Each bias is the response at a random place of a random series: a random quantile.

    Snippets are cut from such places too.
    """
    cases = rng.integers(len(series), size=(len(bands), _CASES_PER_BAND))
    places = rng.random((len(bands), FILTERS))
    values = series.values.astype(np.float32)
    _add_biases(values, series.starts, series.n_channels, bands, chosen, cases, places, filters)


def pool_responses(
    series: SeriesList, bands: np.ndarray, chosen: np.ndarray, filters: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out[case, band]`, of FEATURES_PER_BAND values, for the `chosen` bands."""
    values = series.values.astype(np.float32)
    _pool(values, series.starts, series.n_channels, bands, chosen, filters, out)


@inlined
def _case(values: np.ndarray, starts: np.ndarray, n_channels: int, case: int) -> np.ndarray:
    return values[starts[case] * n_channels : starts[case + 1] * n_channels].reshape(n_channels, -1)


@kernel
def _add_biases(
    values: np.ndarray,
    starts: np.ndarray,
    n_channels: int,
    bands: np.ndarray,
    chosen: np.ndarray,
    cases: np.ndarray,
    places: np.ndarray,
    filters: np.ndarray,
) -> None:
    taps = np.empty(TAPS, np.int64)
    for b in chosen:
        for turn in range(_CASES_PER_BAND):
            case = _case(values, starts, n_channels, cases[b, turn])
            if bands[b]["n_rows"] == 0:
                cut_snippets(case, bands[b], places[b], turn, _CASES_PER_BAND, filters[b])
                continue
            pixels, n_places = draw_band(case, bands[b], taps)
            for f in range(turn, FILTERS, _CASES_PER_BAND):
                place = int(places[b, f] * n_places)
                for k in range(TAPS):
                    filters[b, TAPS, f] += filters[b, k, f] * pixels[place + taps[k]]


@inlined
def _respond(
    pixels: np.ndarray, taps: np.ndarray, first: int, count: int, stride: int, n_places: int,
    weights: Any, rival: int, sums: Any, responses: Any,
) -> None:  # fmt: skip
    """One vector of filters over `count` places, with its running sums in registers."""
    w0, w1, w2 = load(weights, rival), load(weights, 8 + rival), load(weights, 16 + rival)
    w3, w4, w5 = load(weights, 24 + rival), load(weights, 32 + rival), load(weights, 40 + rival)
    w6, w7, w8 = load(weights, 48 + rival), load(weights, 56 + rival), load(weights, 64 + rival)
    bias, at = load(weights, TAPS * _RIVALS + rival), rival * 8
    share, excess, place = sums[at + _SHARE], sums[at + _EXCESS], sums[at + _PLACE]
    run, longest = sums[at + _RUN], sums[at + _LONGEST]
    starts = sums[at + _STARTS]
    p0, p1, p2 = pointer(pixels, taps[0]), pointer(pixels, taps[1]), pointer(pixels, taps[2])
    p3, p4, p5 = pointer(pixels, taps[3]), pointer(pixels, taps[4]), pointer(pixels, taps[5])
    p6, p7, p8 = pointer(pixels, taps[6]), pointer(pixels, taps[7]), pointer(pixels, taps[8])
    when = full_like(bias, (first + 0.5) / n_places - 0.5)
    tick = full_like(bias, stride / n_places)
    for step in range(count):
        t = first + step * stride
        response = w0 * p0[t] + w1 * p1[t] + w2 * p2[t] + w3 * p3[t] + w4 * p4[t]
        response = response + w5 * p5[t] + w6 * p6[t] + w7 * p7[t] + w8 * p8[t]
        responses[step * _RIVALS + rival] = response
        share = if_at_most(bias, response, share + 1, share)
        excess = if_at_most(bias, response, excess + response, excess)
        place = if_at_most(bias, response, place + when, place)
        run = if_at_most(bias, response, run + 1, 0)
        longest = greater(longest, run)
        starts = if_at_most(bias, response, if_at_most(run, 1, starts + 1, starts), starts)
        when = when + tick
    sums[at + _SHARE] = share
    sums[at + _EXCESS] = excess
    sums[at + _PLACE] = place
    sums[at + _RUN] = run
    sums[at + _LONGEST] = longest
    sums[at + _STARTS] = starts


@inlined
def _compete(responses: Any, count: int, pooling: int, sums: Any) -> None:
    """In each group of eight filters, count the lowest response or add up the highest."""
    won = registers(sums[0], _RIVALS)
    for rival in range(_RIVALS):
        won[rival] = sums[rival * 8 + _TOP]
    if pooling:
        for step in range(count):
            high = responses[step * _RIVALS]
            for rival in range(1, _RIVALS):
                high = greater(high, responses[step * _RIVALS + rival])
            for rival in range(_RIVALS):
                response = responses[step * _RIVALS + rival]
                won[rival] = if_at_most(high, response, won[rival] + high, won[rival])
    else:
        for step in range(count):
            high = low = responses[step * _RIVALS]
            for rival in range(1, _RIVALS):
                response = responses[step * _RIVALS + rival]
                high, low = greater(high, response), lesser(low, response)
            low = lesser(low, high - _TIE)
            for rival in range(_RIVALS):
                response = responses[step * _RIVALS + rival]
                won[rival] = if_at_most(response, low, won[rival] + 1, won[rival])
    for rival in range(_RIVALS):
        sums[rival * 8 + _TOP] = won[rival]


@inlined
def _summarize(sums: Any, weights: Any, n_steps: int, pooling: int, out: Any) -> None:
    """Half of the bands keep one set of four statistics, half the other."""
    for rival in range(_RIVALS):
        at = rival * 8
        share = sums[at + _SHARE]
        if pooling:
            second = sums[at + _PLACE] / greater(share, 1)
            third = sums[at + _STARTS] / n_steps
        else:
            excess = sums[at + _EXCESS] - share * load(weights, TAPS * _RIVALS + rival)
            second = root(greater(excess, 0) / greater(share, 1))
            third = sums[at + _LONGEST] / n_steps
        store(out, rival, share / n_steps)
        store(out, _RIVALS + rival, second)
        store(out, 2 * _RIVALS + rival, third)
        store(out, 3 * _RIVALS + rival, root(greater(sums[at + _TOP], 0) / n_steps))


@kernel
def _pool(
    values: np.ndarray,
    starts: np.ndarray,
    n_channels: int,
    bands: np.ndarray,
    chosen: np.ndarray,
    filters: np.ndarray,
    out: np.ndarray,
) -> None:
    taps = np.empty(TAPS, np.int64)
    like = load(pointer(filters[0], 0), 0)
    sums, responses = registers(like, _SUM_VECTORS), registers(like, _RESPONSE_VECTORS)
    for b in chosen:
        band, weights = bands[b], pointer(filters[b], 0)
        stride = max(1, band["smoothing"] // 2)
        for case in range(len(starts) - 1):
            series = _case(values, starts, n_channels, case)
            if band["n_rows"] == 0:
                match_snippets(series, band, filters[b], out[case, b])
                continue
            pixels, n_places = draw_band(series, band, taps)
            n_steps = (n_places + stride - 1) // stride
            for at in range(_SUM_VECTORS):
                sums[at] = full_like(like, 0)
            for done in range(0, n_steps, _TILE):
                count = min(_TILE, n_steps - done)
                for rival in range(_RIVALS):
                    _respond(
                        pixels,
                        taps,
                        done * stride,
                        count,
                        stride,
                        n_places,
                        weights,
                        rival,
                        sums,
                        responses,
                    )
                _compete(responses, count, band["pooling"], sums)
            _summarize(sums, weights, n_steps, band["pooling"], pointer(out[case, b], 0))
