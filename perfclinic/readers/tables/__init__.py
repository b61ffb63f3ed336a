"""Scaling tables as people have them: CSV, TSV, Markdown, LaTeX, aligned text and xlsx.

A file is split into rows (cells, aligned, workbook), the table is found among them (finding, layout), its
columns get roles (headers, roles, role_faults), and its rows become runs (body, figures, resources, runs,
descriptions), with warnings where they may have been misunderstood (doubts, titles).
"""
