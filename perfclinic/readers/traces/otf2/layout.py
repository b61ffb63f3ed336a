"""Where the callbacks keep their counts: one block of 64-bit integers for each reading thread.

A flat block lets the same functions run as Python and, through numba, as machine code.
"""

from perfclinic.model.trace import KINDS

KIND_COUNT = len(KINDS)
MOST_DEPTH = 1 << 16
FINE_SLICES = 512
DURATION_BITS, SIZE_BITS = 2, 3  # A doubling has 2 ** bits bins. A bin is a count and a total.
DURATION_BINS, SIZE_BINS = 64 << DURATION_BITS, 64 << SIZE_BITS
LARGEST_MESSAGE = 1 << 48
PROC_NULL = (1 << 32) - 2  # -2 in Open MPI, -1 in MPICH. EZTrace records such sends, though nothing is sent.

# Faults.
UNKNOWN_REGION, TOO_DEEP, NOT_ENTERED, MISNESTED, BACKWARDS, BAD_SIZE, OVERFLOW = range(1, 8)

# A region's row. Its role and kind stay; the rest is cleared for each location.
ROLE, KIND, CALLS, INCLUSIVE, EXCLUSIVE, SUMMED, LEAST, OPEN, REGION_ROW = range(9)
# Roles. EZTrace closes its own regions out of order when a thread ends: those are LOOSE.
ORDINARY, LOOSE, INIT, FINALIZE = range(4)

# A level of the call stack, as the search for loops sees it: its latest calls, and their period.
LOOP_DEPTH, LONGEST_BODY, HISTORY, FEWEST_ITERATIONS = 32, 64, 256, 3
SEEN, PERIOD, RUN_FIRST, RUN_START, RUN_END, CALLED = range(6)
CALLED_AT = CALLED + HISTORY
LEVEL_ROW = CALLED_AT + HISTORY
# A loop's row.
LOOP_SLOTS, LOOP_PROBES = 64, 8
KEY, PARENT, LENGTH, ITERATIONS, TICKS, RUNS, BODY = range(7)
LOOP_ROW = BODY + LONGEST_BODY

# The block begins with what is cleared for each location,
FAULT, STARTED, START, NOW, DEPTH, SHIFT, RANK, REGIONS_USED, PEERS_USED = range(9)
MESSAGES, MESSAGE_BYTES, WINDOW_MARKS, WINDOW_START, WINDOW_END = range(9, 14)
TIME = 14
TIME_AT_INIT = TIME + KIND_COUNT
TIME_AT_FINALIZE = TIME_AT_INIT + KIND_COUNT
SLICED = TIME_AT_FINALIZE + KIND_COUNT
LEVELS = SLICED + KIND_COUNT * FINE_SLICES
LOOPS = LEVELS + LOOP_DEPTH * LEVEL_ROW
CLEARED = LOOPS + LOOP_SLOTS * LOOP_ROW
# goes on with what is summed over locations,
ENTERS, LEAVES, SENDS, RECEIVES, COLLECTIVES, METRICS = range(CLEARED, CLEARED + 6)
SIZES = METRICS + 1
# and ends with the stack (region, moment of entry) and the places of tables whose size varies.
STACK = SIZES + 2 * SIZE_BINS
PLACES = STACK + 2 * MOST_DEPTH
REGION_IDS, COMMUNICATOR_IDS, REGIONS, DURATIONS, USED_REGIONS, PEERS, USED_PEERS = range(PLACES, PLACES + 7)
FIXED = USED_PEERS + 1
