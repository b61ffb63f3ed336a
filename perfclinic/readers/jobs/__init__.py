"""What a batch system says of a job that has ended."""
