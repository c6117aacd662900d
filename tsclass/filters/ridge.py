"""Ridge regression on far more features than cases, and the blend of its scores with the trees'.

scikit-learn's RidgeClassifierCV copies the features several times, holds out no groups, and does
not return the held-out scores of the penalty that it chose.
"""

from typing import Any

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import strtri
from scipy.optimize import minimize
from scipy.special import log_softmax

from tsclass._core.threads import one_blas_thread
from tsclass._kernels.compiling import kernel
from tsclass.filters.bands import FILTERS

# For a Gram matrix whose diagonal averages one.
_PENALTIES = (0.003, 0.03, 0.2, 1.0, 5.0)
# Where the blend starts, for ridge scores and tree votes, and how firmly small sets stay there.
_USUAL_BLEND, _FIRMNESS = np.array([6.0, 2.0]), 2.0
_SHIFT_COST = 0.02


def learn_squashing(features: np.ndarray) -> np.ndarray:
    """Each feature's centre, and the factor with which `squash` bends it at about one spread."""
    mean, squares = features.mean(axis=0), np.zeros(features.shape[1], np.float32)
    for rows in np.array_split(features, len(features) // 16 + 1):  # with no copy of them all
        squares += np.einsum("ij,ij->j", gaps := rows - mean, gaps)
    spread = np.sqrt(squares / len(features))
    # The floor keeps features that hardly vary from being blown up.
    return np.array([mean, 0.7 / (spread + 0.02 * np.median(spread) + 1e-5)], np.float32)


@kernel
def squash(features: np.ndarray, squashing: np.ndarray) -> None:
    """Bring each feature between -1 and 1, so that no outlier decides a score."""
    for case in range(len(features)):
        for k in range(features.shape[1]):
            z = (features[case, k] - squashing[0, k]) * squashing[1, k]
            features[case, k] = z / np.sqrt(np.float32(1) + z * z)


def _centre(features: np.ndarray, targets: np.ndarray, weights: Any) -> tuple[np.ndarray, ...]:
    """Centre and weigh `features` in place. Return both means, and the roots of the weights."""
    n = len(features)
    shares = np.float32(np.full(n, 1 / n) if weights is None else weights / weights.sum())
    mean, roots = shares @ features, np.sqrt(n * shares)[:, None]
    features -= mean
    if weights is not None:
        features *= roots
    return mean, shares @ targets, roots


def _gram(features: np.ndarray, roots: np.ndarray) -> tuple[np.ndarray, np.float32]:
    """The Gram matrix over its mean diagonal, and that divisor."""
    gram = features @ features.T
    unit = np.trace(gram) / len(gram) + np.float32(1e-6)
    gram /= unit
    # This gives the intercept's direction, which centring left empty, the known eigenvalue n.
    gram += roots * roots.T
    return gram, unit


def _factorize(gram: np.ndarray, penalty: float) -> np.ndarray:
    penalized = gram.copy().T
    penalized[np.diag_indices(len(gram))] += penalty
    return cholesky(penalized, lower=True, overwrite_a=True, check_finite=False)


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, penalty: float, weights: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and intercepts, with less penalty on features that tell the classes apart.

    A feature counts by the share of its variance that lies between classes, times the mean share
    of its like in the band, which is steadier. `features` is overwritten.
    """
    mean, target_mean, roots = _centre(features, targets, weights)
    members = targets * roots
    members /= np.maximum(np.linalg.norm(members, axis=0), 1e-9)
    between = np.square(members.T @ features).sum(axis=0)
    total = np.einsum("ij,ij->j", features, features)
    # The floors keep cases of next to no weight from deciding what is relevant.
    share = (between / (total + 1e-3 * len(features)) + 1e-4).reshape(-1, FILTERS)
    relevance = np.sqrt(share * share.mean(axis=1, keepdims=True)).ravel() / share.mean()
    features *= relevance
    gram, unit = _gram(features, roots)
    # Its threads meet thousands of times, which on a busy machine takes minutes.
    with one_blas_thread():
        dual = cho_solve((_factorize(gram, penalty), True), (targets - target_mean) * roots)
    slopes = (dual.T @ features) * (relevance / unit)
    return slopes, target_mean - linear_scores(mean[None], slopes)[0]


def cross_validate_ridge(
    features: np.ndarray, targets: np.ndarray, weights: Any = None, folds: Any = None
) -> tuple[float, np.ndarray]:
    """The best penalty, and each case's scores with it or its fold left out.

    All features count alike here: `fit_ridge`'s relevances have seen every label, and with them
    even noise would seem predictable.
    """
    n = len(features)
    features = features[:, :: max(1, features.shape[1] // max(4 * n, 8192))].copy()
    _, target_mean, roots = _centre(features, targets, weights)
    gram, centred = _gram(features, roots)[0], (targets - target_mean) * roots
    best: Any = None
    for penalty in _PENALTIES:
        with one_blas_thread():
            half = strtri(_factorize(gram, penalty), lower=True, overwrite_c=True)[0]
        dual = half.T @ (half @ centred)
        # The intercept is free, so its term is taken out of the inverse again.
        free = roots / (n * (n + penalty)) ** 0.5
        errors = dual / np.maximum(np.einsum("ij,ij->j", half, half)[:, None] - free**2, 1e-12)
        for fold in np.unique(folds) if folds is not None and np.ptp(folds) else []:
            columns, own = half[:, folds == fold], free[folds == fold]
            block = (columns.T @ columns - own * own.T).astype(float)
            errors[folds == fold] = np.linalg.solve(block, dual[folds == fold])
        # Correlation, since with few cases of a class the least squared error is to say nothing.
        scores = centred - errors
        fit = np.vdot(scores, centred) / (np.linalg.norm(scores) + 1e-9)
        if best and fit <= best[0]:
            break
        best = fit, penalty, targets - errors / roots
    return best[1:]


@kernel(fastmath=True)
def linear_scores(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """features @ weights.T, with rounding that, unlike BLAS's, does not depend on the batch."""
    scores = np.zeros((len(features), len(weights)))
    for start in range(0, features.shape[1], 1024):
        for case in range(len(features)):
            row = features[case, start : start + 1024]
            for code in range(len(weights)):
                column, total = weights[code, start : start + 1024], np.float32(0)
                for k in range(len(row)):
                    total += row[k] * column[k]
                scores[case, code] += total
    return scores


def can_be_held_out(codes: np.ndarray, folds: np.ndarray | None) -> np.ndarray:
    """Whether each case's class is still there to be learned once it, or its fold, is left out."""
    present = codes if folds is None else np.unique([codes, folds], axis=1)[0]
    return np.bincount(present)[codes] > 1


def fit_blend(
    scores: np.ndarray, codes: np.ndarray, weights: Any = None, folds: Any = None
) -> tuple[np.ndarray, np.ndarray]:
    """Factors for out-of-sample `scores` (2, cases, classes) that make their softmax calibrated.

    With `weights` each class also gets a shift: a fit this close hardly feels them otherwise.
    """
    informative, n_classes = can_be_held_out(codes, folds), scores.shape[2]
    scores, truth = scores[:, informative], np.eye(n_classes)[codes[informative]]
    counts = 1 if weights is None else weights[informative, None]
    shifted = np.eye(n_classes)[truth.any(axis=0) & (weights is not None)]

    def loss_and_gradient(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        blend, shifts = unknowns[:2], unknowns[2:]
        log_proba = log_softmax(np.tensordot(blend, scores, 1) + shifts @ shifted, axis=1)
        drift, errors = (
            (blend - _USUAL_BLEND) / _USUAL_BLEND.sum(),
            (np.exp(log_proba) - truth) * counts,
        )
        gradient = (
            np.einsum("mck,ck->m", scores, errors) + 2 * _FIRMNESS * drift / _USUAL_BLEND.sum()
        )
        return (
            _FIRMNESS * drift @ drift
            + _SHIFT_COST * shifts @ shifts
            - np.sum(log_proba * truth * counts),
            np.append(gradient, shifted @ errors.sum(axis=0) + 2 * _SHIFT_COST * shifts),
        )

    start = np.append(_USUAL_BLEND, np.zeros(len(shifted)))
    bounds = [(0.02 * usual, None) for usual in _USUAL_BLEND] + [(None, None)] * len(shifted)
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    # The ridge was held out without its relevances, which understates it beside the trees.
    moved = best[1] / 2 * scores[1].any()
    return best[:2] + np.array([moved, -moved]), best[2:] @ shifted
