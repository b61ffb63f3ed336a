"""Benchmark histories on the site: uploading results, and showing their steps."""
