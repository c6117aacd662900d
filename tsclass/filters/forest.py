"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), with out-of-sample votes.

Each node tries a run of neighbouring columns, which the processor handles as vectors; with the
columns shuffled beforehand, that is a random subset. The trees are plain arrays, so they can be
saved without pickling.
"""

import numpy as np

from tsclass._core.checks import check_array_of
from tsclass._core.threads import for_chunks
from tsclass._kernels.compiling import kernel

# A leaf has column -1 and its class in `child`. Other nodes go to `child` or the node after it.
NODE = np.dtype([("column", np.int32), ("child", np.int32), ("threshold", np.float32)])
_CANDIDATES = 256
FOLDS = 10


def grow_forest(
    features: np.ndarray,
    codes: np.ndarray,
    n_classes: int,
    n_trees: int,
    rng: np.random.Generator,
    given_folds: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the nodes, each tree's root, and each case's votes from the trees that left it out."""
    shares = rng.random(2**16 + _CANDIDATES, np.float32)
    seeds = rng.integers(2**31, size=n_trees)
    n_folds = min(FOLDS, len(codes))
    trees: list[np.ndarray] = [np.empty(0, NODE)] * n_trees
    folds = [rng.permutation(len(codes)) % n_folds for _ in range(0, n_trees, n_folds)]
    left_out = np.array([folds[t // n_folds] == t % n_folds for t in range(n_trees)])
    if given_folds is not None:
        left_out = given_folds == np.resize(np.unique(given_folds), n_trees)[:, None]
    left_out &= ~left_out.all(axis=1, keepdims=True)

    def grow(start: int, stop: int) -> None:
        for tree in range(start, stop):
            cases = np.flatnonzero(~left_out[tree])
            cases = cases[np.argsort(codes[cases], kind="stable")]
            nodes = np.empty(2 * len(cases), NODE)
            used = _grow(features, codes, cases, shares, seeds[tree], nodes)
            trees[tree] = nodes[:used].copy()

    for_chunks(grow, n_trees, max(1, 20_000 // len(codes)), "trees")
    roots = np.cumsum([0, *map(len, trees[:-1])])
    nodes = np.concatenate(trees)
    return nodes, roots, _vote(nodes, roots, features, left_out, n_classes)


def check_forest(nodes: np.ndarray, roots: np.ndarray, n_columns: int, n_classes: int) -> None:
    """Refuse trees in which a walk from the root could leave the tree or never end."""
    check_array_of("a forest", nodes, NODE, (None,))
    check_array_of("a forest's roots", roots, np.int64, (None,), 0, len(nodes) - 1)
    sizes = np.diff(roots, append=len(nodes))
    check_array_of("a forest's roots", np.append(sizes, 1 - roots[0]), np.int64, (None,), 1)
    place, is_leaf = np.arange(len(nodes)) - np.repeat(roots, sizes), nodes["column"] < 0
    bounds = (
        np.where(is_leaf, 0, place + 1),
        np.where(is_leaf, n_classes - 1, np.repeat(sizes, sizes) - 2),
    )
    check_array_of("a tree's branch", nodes["child"], np.int32, (None,), *bounds)
    check_array_of("a tree's column", nodes["column"], np.int32, (None,), -1, n_columns - 1)
    check_array_of("a tree's threshold", nodes["threshold"], np.float32, (None,))


def forest_votes(
    nodes: np.ndarray, roots: np.ndarray, features: np.ndarray, n_classes: int
) -> np.ndarray:
    """The share of trees that vote for each class."""
    return _vote(nodes, roots, features, np.ones((len(roots), len(features)), bool), n_classes)


@kernel
def _vote(
    nodes: np.ndarray, roots: np.ndarray, features: np.ndarray, asked: np.ndarray, n_classes: int
) -> np.ndarray:
    votes = np.zeros((len(features), n_classes))
    for case in range(len(features)):
        voters = 0
        for tree, root in enumerate(roots):
            if asked[tree, case]:
                node = nodes[root]
                while node.column >= 0:
                    node = nodes[root + node.child + (features[case, node.column] > node.threshold)]
                votes[case, node.child] += 1
                voters += 1
        for code in range(n_classes):
            votes[case, code] /= max(voters, 1)
    return votes


@kernel(fastmath=True)
def _best_split(
    features: np.ndarray,
    codes: np.ndarray,
    cases: np.ndarray,
    first: int,
    shares: np.ndarray,
    work: np.ndarray,
) -> tuple[int, float]:
    """The column from `first` on whose random cut leaves the least Gini impurity, or -1.

    `cases` are sorted by class.
    """
    low, cut, above, all_above, purity_above, purity_below = (
        work[0], work[1], work[2], work[3], work[4], work[5],
    )  # fmt: skip
    width = len(low)
    for k in range(width):
        low[k] = cut[k] = features[cases[0], first + k]
    for case in cases:
        row = features[case, first:]
        for k in range(width):
            low[k], cut[k] = min(low[k], row[k]), max(cut[k], row[k])
    for k in range(width):
        cut[k] = low[k] + shares[k] * (cut[k] - low[k])
    work[2:] = 0
    in_class = np.float32(0)
    for position, case in enumerate(cases):
        row = features[case, first:]
        for k in range(width):
            above[k] += np.float32(row[k] > cut[k])
        in_class += np.float32(1)
        if position + 1 == len(cases) or codes[cases[position + 1]] != codes[case]:
            for k in range(width):
                all_above[k] += above[k]
                purity_above[k] += above[k] * above[k]
                purity_below[k] += (in_class - above[k]) * (in_class - above[k])
                above[k] = 0
            in_class = np.float32(0)
    total, one = np.float32(len(cases)), np.float32(1)
    for k in range(width):
        n_above, n_below = all_above[k], total - all_above[k]
        purity = purity_above[k] / max(n_above, one) + purity_below[k] / max(n_below, one)
        above[k] = purity * min(n_above, n_below, one)
    best = 0
    for k in range(width):
        if above[k] > above[best]:
            best = k
    return (first + best if above[best] > 0 else -1), cut[best]


@kernel(fastmath=True)
def _grow(
    features: np.ndarray,
    codes: np.ndarray,
    cases: np.ndarray,
    shares: np.ndarray,
    seed: int,
    nodes: np.ndarray,
) -> int:
    """Split until every leaf is pure or cannot be split, and return the number of nodes."""
    np.random.seed(seed)  # noqa: NPY002 (Numba's own generator, private to the thread)
    width = min(_CANDIDATES, features.shape[1])
    work, spare = np.empty((6, width), np.float32), np.empty_like(cases)
    used, pending = 1, [(0, 0, len(cases))]
    while pending:
        index, start, stop = pending.pop()
        members, node = cases[start:stop], nodes[index]
        node.column, node.threshold = -1, 0
        for _ in range(4 if codes[members[0]] != codes[members[-1]] else 0):
            first = np.random.randint(features.shape[1] - width + 1)  # noqa: NPY002
            draws = shares[np.random.randint(len(shares) - width) :]  # noqa: NPY002
            node.column, node.threshold = _best_split(features, codes, members, first, draws, work)
            if node.column >= 0:
                break
        if node.column < 0:
            node.child = codes[members[np.random.randint(len(members))]]  # noqa: NPY002
            continue
        n_below = n_above = 0
        for case in members:
            if features[case, node.column] > node.threshold:
                spare[n_above], n_above = case, n_above + 1
            else:
                members[n_below], n_below = case, n_below + 1
        for k in range(n_above):
            members[n_below + k] = spare[k]
        node.child = used
        pending.append((used, start, start + n_below))
        pending.append((used + 1, start + n_below, stop))
        used += 2
    return used
