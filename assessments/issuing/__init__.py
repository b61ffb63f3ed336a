"""Handing over: reports, the gallery, and moving an assessment to another site."""
