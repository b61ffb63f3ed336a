"""What an assessment is made of: facts, runs, metrics, units, decisions, the method and the result."""
