"""How to find each of the [porting] figures."""

from assessments.common.forms import Hint

HINTS = {
    "porting.runtime": Hint("Of the run that the other figures describe.", "2 min 30 s"),
    "porting.cores": Hint("On the assessed node.", "64"),
    "porting.operations": Hint("From `likwid-perfctr -g MEM_DP`.", "400 GFLOP"),
    "porting.bytes_moved": Hint("Between main memory and the caches, in that run.", "3.2 TB"),
    "porting.intensity": Hint("Only if the data moved is not known.", "0.125"),
    "porting.precision": Hint("Of most of the arithmetic."),
    "porting.offload_share": Hint("From a profile: the loops that would move to the GPU.", "90 %"),
    "porting.transferred": Hint("Both ways, over the whole run.", "12 GB"),
    "porting.memory": Hint("What must be on the target at one time.", "30 GB"),
}
