"""The runs on one side of a comparison, from tables, sacct's listings and hyperfine's exports."""
