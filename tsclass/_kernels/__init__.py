"""Compiled code. Each kernel is tested against the plain definition in its paper's module."""
