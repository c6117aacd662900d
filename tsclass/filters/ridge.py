"""Ridge regression on far more features than cases, and the blend of its scores with the trees'.

scikit-learn's RidgeClassifierCV solves the same problem, but copies the features several times and
does not return the leave-one-out scores of the penalty that it chose.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import ThreadpoolController

from tsclass._kernels.compiling import kernel

_BLAS = ThreadpoolController().select(user_api="blas")
# For a Gram matrix whose diagonal averages one.
_PENALTIES = np.logspace(-3.5, 1, 10, dtype=np.float32)
# Where the blend starts, for ridge scores and tree votes, and how firmly small sets stay there.
_USUAL_BLEND, _FIRMNESS = np.array([6.0, 2.0]), 2.0


def fit_ridge(features: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return weights, intercepts and leave-one-out scores. `features` is overwritten."""
    n = len(features)
    mean, target_mean = features.mean(axis=0), targets.mean(axis=0)
    features -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", features, features) / n)
    # The floor keeps features that hardly vary from being blown up.
    factor = 1 / ((spread + 0.02 * np.median(spread) + 1e-5) * np.float32(len(spread) ** 0.5))
    features *= factor
    # Adding 1 gives the constant vector, which centring left empty, the known eigenvalue n.
    gram = features @ features.T + 1
    # Its threads meet thousands of times, which on a busy machine takes minutes.
    with _BLAS.limit(limits=1):
        eigenvalues, basis = eigh(gram, overwrite_a=True, driver="evd")
    del gram
    projected, squared = basis.T @ (targets - target_mean), basis**2
    trials = []
    for penalty in _PENALTIES:
        inverse = 1 / (np.maximum(eigenvalues, 0) + penalty)
        dual = basis @ (projected * inverse[:, None])
        # The intercept is free, so the constant vector's term is taken out again.
        diagonal = np.maximum(squared @ inverse - 1 / (n * (n + penalty)), 1e-12)
        trials.append((dual, dual / diagonal[:, None]))
    dual, errors = min(trials, key=lambda trial: float(np.square(trial[1]).sum()))
    weights = (dual.T @ features) * factor
    return weights, target_mean - linear_scores(mean[None], weights)[0], targets - errors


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


def fit_blend(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Weights for out-of-sample `scores` (2, cases, classes) that make their softmax calibrated."""
    # A class with one case cannot be recognised once that case is left out.
    informative = np.bincount(codes)[codes] > 1
    scores, truth = scores[:, informative], np.eye(scores.shape[2])[codes[informative]]

    def loss_and_gradient(blend: np.ndarray) -> tuple[float, np.ndarray]:
        log_proba = log_softmax(np.tensordot(blend, scores, 1), axis=1)
        drift = (blend - _USUAL_BLEND) / _USUAL_BLEND.sum()
        gradient = np.einsum("mck,ck->m", scores, np.exp(log_proba) - truth)
        return (
            _FIRMNESS * drift @ drift - np.sum(log_proba * truth),
            gradient + 2 * _FIRMNESS * drift / _USUAL_BLEND.sum(),
        )

    bounds = [(0.02 * usual, None) for usual in _USUAL_BLEND]
    return minimize(loss_and_gradient, _USUAL_BLEND, jac=True, bounds=bounds, method="L-BFGS-B").x
