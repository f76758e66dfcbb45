"""Benchmarks of millrace beside other tools. Run them with ./dev bench."""
