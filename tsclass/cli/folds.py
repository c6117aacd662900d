"""Folds for cross-validation that keep related cases together."""

import warnings

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from tsclass._core.estimator import deal_by_class
from tsclass.cli.case_files import CaseFile
from tsclass.data.cases import listed
from tsclass.progress import say


def make_folds(file: CaseFile, wanted: int, seed: int) -> tuple[np.ndarray, str]:
    """The fold of each series or window, and a sentence on how they were made."""
    classes, codes = np.unique(file.labels, return_inverse=True)
    groups, what, windows = file.each(file.cases.groups), "group", file.windows
    if groups is not None and len(set(groups)) == 1:
        say("Note: all cases are of one group, so the score says nothing about another group.")
        groups = None
    if groups is None and windows is not None and windows.can_hold_out_recordings(codes):
        groups, what = windows.sources, "recording"
    count = min(wanted, int(np.bincount(codes).max()) if groups is None else len(set(groups)))
    if count < 2:
        raise ValueError(
            "Cross-validation needs two folds and two series of a class; or give TEST."
        )
    if groups is not None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about small classes
            splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
            is_possible = np.bincount(codes).max() >= count
            parts = (
                [test for _, test in splitter.split(codes, codes, groups)] if is_possible else []
            )
        if min(map(len, parts), default=0) == 0:
            parts = [test for _, test in GroupKFold(count).split(codes, codes, groups)]
        how = f"cross-validation, with each of {len(set(groups))} {what}s held out whole"
    elif windows is not None:
        blocks = windows.blocks(codes, count)
        parts = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
        how = "cross-validation on blocks of time, with no window shared in part"
    else:
        parts, how = (
            deal_by_class(codes, count, np.random.default_rng(seed)),
            "stratified cross-validation",
        )
    folds = np.empty(len(codes), int)
    for fold, cases in enumerate(parts):
        folds[cases] = fold
    if len(lone := classes[np.bincount(np.unique([codes, folds], axis=1)[0]) == 1]):
        say(f"Note: these classes lie in one fold, so they are never learned: {listed(lone)}")
    return folds, f"{len(parts)}-fold {how}."
