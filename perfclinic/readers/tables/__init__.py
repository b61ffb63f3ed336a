"""Scaling tables as people have them: CSV, TSV, Markdown, LaTeX, aligned text and xlsx.

A file is split into rows (cells, aligned, workbook), the table is found among them (finding, layout), its
columns get roles (headers, roles, role_faults), and its rows become runs (body, figures, status, resources,
runs, descriptions), with warnings where they may have been misunderstood (doubts, titles).
"""

from perfclinic.readers.tables.correction import ROLES, Correction
from perfclinic.readers.tables.preview import Preview, preview_table, source_rows
from perfclinic.readers.tables.runs import read_table

__all__ = ["ROLES", "Correction", "Preview", "preview_table", "read_table", "source_rows"]
