"""Ridge regression on far more features than cases, and the blend of its scores with the trees'.

scikit-learn's RidgeClassifierCV solves the same problem, but copies the features several times and
does not return the leave-one-out scores of the penalty that it chose.
"""

from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_softmax

from tsclass._core.threads import one_blas_thread
from tsclass._kernels.compiling import kernel

# For a Gram matrix whose diagonal averages one.
_PENALTIES = np.logspace(-3.5, 1, 10, dtype=np.float32)
# Where the blend starts, for ridge scores and tree votes, and how firmly small sets stay there.
_USUAL_BLEND, _FIRMNESS = np.array([6.0, 2.0]), 2.0
_SHIFT_COST = 0.02


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, weights: Any = None, folds: Any = None
) -> tuple[np.ndarray, ...]:
    """Return slopes, intercepts, and each case's scores with it or its fold left out.

    `features` is overwritten.
    """
    n, roots = len(features), np.ones((len(features), 1), np.float32)
    if weights is None:
        mean, target_mean = features.mean(axis=0), targets.mean(axis=0)
        features -= mean
    else:
        shares = (weights / weights.sum()).astype(np.float32)
        mean, target_mean, roots = shares @ features, shares @ targets, np.sqrt(n * shares)[:, None]
        features -= mean
        features *= roots
    spread = np.sqrt(np.einsum("ij,ij->j", features, features) / n)
    # The floor keeps features that hardly vary from being blown up.
    factor = 1 / ((spread + 0.02 * np.median(spread) + 1e-5) * np.float32(len(spread) ** 0.5))
    features *= factor
    # This gives the intercept's direction, which centring left empty, the known eigenvalue n.
    gram = features @ features.T
    gram += 1 if weights is None else roots * roots.T
    # Its threads meet thousands of times, which on a busy machine takes minutes.
    with one_blas_thread():
        eigenvalues, basis = eigh(gram, overwrite_a=True, driver="evd")
    del gram
    projected, squared = basis.T @ ((targets - target_mean) * roots), basis**2
    trials = []
    for penalty in _PENALTIES:
        inverse = 1 / (np.maximum(eigenvalues, 0) + penalty)
        dual = basis @ (projected * inverse[:, None])
        # The intercept is free, so its term is taken out again.
        diagonal = np.maximum(squared @ inverse - roots[:, 0] ** 2 / (n * (n + penalty)), 1e-12)
        trials.append((dual, dual / diagonal[:, None], inverse, penalty))
    dual, errors, inverse, penalty = min(trials, key=lambda trial: float(np.square(trial[1]).sum()))
    for fold in np.unique(folds) if folds is not None and np.ptp(folds) else []:
        rows = folds == fold
        block = (basis[rows] * inverse) @ basis[rows].T - roots[rows] * roots[rows].T / (
            n * (n + penalty)
        )
        errors[rows] = np.linalg.solve(block.astype(float), dual[rows])
    slopes = (dual.T @ features) * factor
    return slopes, target_mean - linear_scores(mean[None], slopes)[0], targets - errors / roots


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
    return best[:2], best[2:] @ shifted
