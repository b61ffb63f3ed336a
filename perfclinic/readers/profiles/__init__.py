"""Profilers of functions, threads and MPI."""
