"""Work on two or more sets of runs: comparisons, histories and reassessments."""
