"""The output of Quantum ESPRESSO's pw.x."""

import re

from perfclinic.model.units.durations import SECONDS_IN, TIME_UNITS
from perfclinic.readers.applications.collecting import reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Figure, Line, Log
from perfclinic.readers.reading import Cell

DURATION = r"((?:\d{1,9}(?:\.\d{1,6})?[dhms] *+){1,4})"  # Such as 12.51s, 1m40.44s or 2h 9m.


class EspressoLog(Log):
    PROGRAM = "Quantum ESPRESSO"
    LINES = {
        "banner": r"Program PWSCF +v\.(\S+)",
        "other program": r"Program \w+ +v\.\S+.{0,40} starts",
        "processors": rf"(?:Parallel version \(MPI\), running on|Number of processors in use:) +{COUNT}",
        "ranks": rf"Number of MPI processes: +{COUNT}",
        "threads": rf"(?:Threads/MPI process:|Serial multi-threaded version, running on) +{COUNT}",
        "serial": r"Serial version",
        "nodes": rf"MPI processes distributed on +{COUNT} nodes",
        "atoms": rf"number of atoms/cell += *{COUNT}",
        "k-points": rf"number of k points= *{COUNT}",
        "cut-off": rf"kinetic-energy cutoff += *{NUMBER}",
        "bands": rf"number of Kohn-Sham states= *{COUNT}",
        "SCF cycles": r"iteration # *\d+ +ecut",
        "unconverged": r"convergence NOT achieved",
        "total": rf"PWSCF +: +{DURATION}CPU(?: time,)? +{DURATION}(?:WALL|wall)",
        "inner": r"Called by |General routines",
        "timer": rf"([\w:]{{1,20}}) *: *{NUMBER}s CPU(?: *{NUMBER}s WALL)?",
        "stop": r"Maximum CPU time exceeded|Program stopped by user request|Error in routine",
        "end": r"JOB DONE",
    }
    SETUP = {"banner": "date"}

    def is_over_at(self, key: str, line: Line) -> bool:
        return key in ("banner", "other program")

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        if key != "timer":
            return
        # Timers nest. Only those before the first "Called by" do not overlap.
        name, group = line.text(), 3 if line.text(3) else 2
        if "inner" not in self.last:
            self.sums.setdefault("outer", {})[name] = line.figure(name, group)
        elif name.startswith("fft_scatt"):
            self.sums.setdefault("communication", {})[name] = line.figure(name, group)

    def account(self) -> Account | None:
        if "banner" not in self.last:
            return None
        account = self.usual_account()
        account.ranks = account.ranks or self.figure("processors")
        if not account.ranks and (serial := self.last.get("serial") or self.last.get("threads")):
            account.ranks = serial.one("ranks")
        account.problem |= {key: self.text(key) for key in ("k-points", "cut-off")}
        account.figures["work_count", "bands"] = self.figure("bands")
        account.figures["work_count", "SCF cycles"] = self.tally("SCF cycles")
        if "unconverged" in self.last:  # Benchmarks are often cut to a few iterations on purpose.
            account.remark = "It stopped at its limit of iterations, without converging."
        if total := self.last.get("total"):
            account.elapsed = _duration(total, 2)
            whole = account.elapsed if self.text("timer", 3) else _duration(total, 1)  # Once, only CPU time.
            account.timers = self.timers("outer", whole)
            account.note_communication(self.timers("communication", whole))
        return account


def _duration(line: Line, group: int) -> Figure:
    parts = re.findall(r"([\d.]+)([dhms])", line.text(group))
    seconds = sum(float(number) * SECONDS_IN[TIME_UNITS[unit]] for number, unit in parts)
    return Figure(round(seconds, 6), [Cell(line.number, "PWSCF", line.text(group))])


READER = reader_of(EspressoLog, "qe-log", "mpirun -np 64 pw.x -i scf.in > ranks-64.out", "Program PWSCF")
