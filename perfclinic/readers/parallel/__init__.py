"""Profiles of whole parallel runs: CrayPat, Score-P, Caliper and MAQAO."""
