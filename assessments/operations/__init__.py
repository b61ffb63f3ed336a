"""Running a site: the worker, the jobs page, migrations and backups."""
