"""Small pieces of evidence that say what they are of."""

import json

from tests.folders import assess_files, node

GOOD = {1: 800, 2: 410, 4: 210, 8: 110}  # E = 0.91 on 8 cores.
POOR = {1: 100, 2: 70, 4: 60, 8: 58}  # E = 0.71 on 2 cores and 0.42 on 4, so 2 of 8 cores.


def timing(seconds, command):
    return f"+ {command}\nreal {seconds:.2f}\nuser {seconds:.2f}\nsys 0.00\n"


def sweep(folder, command, seconds):
    """The command may hold {n}."""
    return {f"{folder}threads-{n}.txt": timing(time, command.format(n=n)) for n, time in seconds.items()}


def table(seconds, **columns):
    header = ",".join([*columns, "cores", "time"])
    return header + "\n" + rows(seconds, *columns.values())


def rows(seconds, *cells):
    return "".join(",".join(map(str, [*cells, n, time])) + "\n" for n, time in seconds.items())


def io_log(command, seconds):
    """One rank writes for so many of 100 seconds."""
    header = f"# darshan log version: 3.41\n# exe: {command}\n# nprocs: 1\n# run time: 100.0\n"
    counters = {"F_READ_TIME": 0.0, "F_WRITE_TIME": seconds, "F_META_TIME": 0.0, "BYTES_WRITTEN": 1000}
    return header + "".join(f"POSIX\t0\t1\tPOSIX_{name}\t{n}\t/f\t/\text4\n" for name, n in counters.items())


def record(*timings, usable=2, **peak):
    """What `measure` writes, from (cores, seconds, other load)."""
    setup = {"perfclinic": "setup", "format": 1, "argv": ["./app"], "mpi": False, "time_pattern": ""}
    setup |= {"directory": "/app", "processor": "x", "usable_cores": usable, "executables": "0"}
    lines = [
        {"perfclinic": "timing", "cores": n, "wall_time": t, "other_load": load} for n, t, load in timings
    ]
    lines += [{"perfclinic": "tool", "step": "peak", **peak}] if peak else []
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in (setup, *lines))


def assessed(files, *lines, request="", cores=8):
    description = f"[code]\n{request}\n" + (node(cores) if cores else "")
    return assess_files({"assessment.toml": description, "decisions.toml": "\n".join(lines), **files})


def outcomes(rubric):
    return {answer.id: (answer.verdict, answer.score) for answer in rubric.question.answers}
