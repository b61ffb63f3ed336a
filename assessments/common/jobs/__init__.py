"""Background work. A row in the job table is the truth; a broker only carries its id."""

from collections.abc import Callable

# A task calls it with per cent done and the step. It raises if the job is no longer this worker's.
Advance = Callable[[int, str], None]
