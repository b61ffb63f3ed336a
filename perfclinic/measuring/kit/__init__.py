"""Measurement kits: job scripts that fill an assessment folder on a cluster."""
