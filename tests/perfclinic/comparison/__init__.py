from perfclinic.studies.comparison import compare
from tests.perfclinic.tables import evidence

NOISE = (1.0, 1.004, 0.997, 1.002, 0.995, 1.006, 0.999, 1.001, 0.993, 1.003)


def files(text, name="runs.csv"):
    return [evidence(text, name)]


def compared(before, after, **options):
    return compare(files(before, "before.csv"), files(after, "after.csv"), **options)


def table(tasks, **columns):
    """Ten runs of each task around its time. A column is one value, or a function of the repeat."""
    rows = [
        [task, f"{time * noise:.4f}", *(str(c(at) if callable(c) else c) for c in columns.values())]
        for task, time in tasks.items()
        for at, noise in enumerate(NOISE)
    ]
    return "\n".join(map(",".join, [["task", "time", *columns], *rows]))


def times(*values):
    return "time\n" + "\n".join(map(str, values))
