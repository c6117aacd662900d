"""Reading series from files, and the benchmark sets of the UCR and UEA archives."""
