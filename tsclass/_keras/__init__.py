"""The backend, shared layers and the fit loop. Importing any of these loads Keras."""
