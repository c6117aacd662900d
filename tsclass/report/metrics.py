"""Scores of predictions, with classes as numbers."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import confusion_matrix


def confusion(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts, with a row for each true class."""
    return confusion_matrix(truth, predicted, labels=range(max(n_classes, 2)))[
        :n_classes, :n_classes
    ]


def scores(
    truth: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray | None
) -> dict[str, float]:
    """Balanced accuracy and AUC are means over the classes that occur, each against the rest."""
    present = np.unique(truth)
    recalls = np.bincount(truth, truth == predicted)[present] / np.bincount(truth)[present]
    found = {"accuracy": np.mean(truth == predicted), "balanced_accuracy": recalls.mean()}
    found |= {"log_loss": np.nan, "auc": np.nan}
    if probabilities is not None:
        found["log_loss"] = -np.log(probabilities[np.arange(len(truth)), truth].clip(1e-15)).mean()
        if len(present) > 1:
            # Mann and Whitney's form of the AUC, for all classes at once.
            is_own = truth[:, None] == present
            own, ranks = (
                is_own.sum(axis=0),
                (rankdata(probabilities[:, present], axis=0) * is_own).sum(axis=0),
            )
            found["auc"] = np.mean((ranks - own * (own + 1) / 2) / (own * (len(truth) - own)))
    return {name: float(value) for name, value in found.items()}
