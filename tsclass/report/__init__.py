"""From run records to tables, diffs, verdicts and figures."""
