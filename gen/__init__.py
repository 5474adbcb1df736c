"""Generators that run at build time."""
