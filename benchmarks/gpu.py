"""On a GPU: our speed beside plain `model.fit`, and a forecast for six columns on the 83 sets.

    KERAS_BACKEND=jax python benchmarks/gpu.py --data-dir UCR

It trains three sets for the full 200 epochs. To try it without a GPU, add `--epochs 5`.
"""

import numpy as np
from networks import METHODS, compare, options, run_ours

from tsclass.data.archive.catalogue import RECORDED_SETS, find_dataset

ON_SERIES = ("fcn-1d", "resnet-1d")


def steps_per_epoch(name):
    n_train = find_dataset(name).n_train
    return n_train / min(max(n_train // 8, 16), 64)


def forecast(seconds, records):
    """A method's time is a fixed part, mostly compiling, and a part for each step."""
    total, every_set = 0, list(map(steps_per_epoch, RECORDED_SETS))
    for method in (*METHODS, *ON_SERIES):
        own = [(steps_per_epoch(r.dataset), r.seconds) for r in records if r.method == method]
        slope = max(np.polyfit(*zip(*own, strict=True), 1)[0], 0)
        steps, mean = np.mean(own, axis=0)
        total += np.sum(mean + slope * (every_set - steps))
    # The workers are taken to overlap only as much as they did in the sample.
    return total * seconds / sum(record.seconds for record in records)


if __name__ == "__main__":
    args = options(__doc__, epochs=200)
    more_seconds, more_records = run_ours(ON_SERIES, args)
    seconds, records = compare(args)
    minutes = forecast(seconds + more_seconds, records + more_records) / 60
    device = records[0].hardware["gpu"] or "CPU"
    print(f"\nForecast for six columns on 83 sets, on the {device}: {minutes:.0f} min")
