"""The implementation of ./dev. It uses the standard library alone, as it runs first."""
