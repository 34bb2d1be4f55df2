"""Checks, hints and solutions for the exercises. Each module is named after its notebook."""
