"""The 1-NN search under the elastic measures and CTE."""
