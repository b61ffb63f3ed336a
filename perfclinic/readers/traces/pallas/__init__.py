"""From a Pallas trace to its summary, through the pallas-trace package."""
