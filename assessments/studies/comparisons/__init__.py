"""The pages that compare two sets of runs."""
