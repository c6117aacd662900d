"""The UCR and UEA archives: catalogue, editions, downloads and resamples."""
