"""The estimator contract, the series container, saving, memory, threads and atomic writes."""
