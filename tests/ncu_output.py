"""Small outputs of Nsight Compute for tests."""

HEADER = (
    '"ID","Process ID","Process Name","Kernel Name","Device","Stream",'
    '"Metric Name","Metric Unit","Metric Value"\n'
)
TIME, OCCUPANCY = "gpu__time_duration.sum", "sm__warps_active.avg.pct_of_peak_sustained_active"
COUNTER = "sm__sass_thread_inst_executed_op_{}_pred_on.sum"


def launch(seconds=None, occupancy=None, kernel="step", device=0, more=(), stream=7, **counts):
    metrics = [(TIME, "s", seconds), (OCCUPANCY, "%", occupancy), *more]
    if counts:
        names = [precision + operation for precision in "dfh" for operation in ("add", "mul", "fma")]
        metrics += [(COUNTER.format(name), "inst", counts.get(name, 0)) for name in names]
    return [(kernel, device, stream, *metric) for metric in metrics if metric[2] is not None]


def profile(*launches):
    rows = [(index, 7, "app", *row) for index, rows in enumerate(launches) for row in rows]
    return HEADER + "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)
