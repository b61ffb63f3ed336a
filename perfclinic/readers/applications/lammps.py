"""The log or screen output of LAMMPS. Each `run` and `minimize` prints a loop; together they are one run."""

from perfclinic.readers.applications.collecting import CUT, reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Figure, Line, Log

SECTION = "(Pair|Bond|Kspace|Kspce|Neigh|Comm|Output|Outpt|Modify|Sync|Other)"
SPELLINGS = {"Kspce": "Kspace", "Outpt": "Output"}
COVERED = 0.95  # A loop with `post no` prints no table.


class LammpsLog(Log):
    PROGRAM = "LAMMPS"
    LINES = {
        "banner": r"LAMMPS \((\d.{1,60})\)",
        "start": r"Per MPI rank memory allocation|Memory usage per processor",
        "loop": rf"Loop time of {NUMBER} on {COUNT} procs (?:\((\d+) MPI x (\d+) OpenMP\) )?"
        rf"for {COUNT} steps with {COUNT} atoms",
        "threads": rf"(?:[\d.]{{1,8}}% CPU use with \d+ MPI tasks x|using) {COUNT} OpenMP thread",
        "no threads": r"[\d.]{1,8}% CPU use with \d+ MPI tasks x (no) OpenMP",
        "grid": rf"{COUNT} by {COUNT} by {COUNT} MPI processor grid",
        "minimised": r"Minimization stats:",
        "row": rf"{SECTION} *\|[^|\n]{{1,20}}\| *{NUMBER} *\| *(?:{NUMBER})? *\|",
        "old row": rf"{SECTION} +time \(%\) = {NUMBER}",
        "stop": r"ERROR(?: on proc \d+)?: |Wall time limit reached",
        "end": r"Total wall time: ",
    }

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.loops, self.steps, self.atoms = Figure(), Figure(), ""
        self.minimising_steps = 0

    def is_over_at(self, key: str, line: Line) -> bool:
        # A file that a `log` command opened has no banner.
        on_other_ranks = key == "loop" and self.text("loop", 2) not in ("", line.text(2))
        return key == "banner" or on_other_ranks or (key in ("start", "loop") and "end" in self.last)

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        if key == "loop":
            self.loops.add(line.figure("loop time"))
            self.steps.add(line.figure("steps", 5))
            self.atoms = self.atoms or line.text(6)
        elif key == "minimised":
            self.minimising_steps += int(self.text("loop", 5) or 0)
        elif key in ("row", "old row"):
            name = SPELLINGS.get(line.text(), line.text())
            self.add("mean", name, line.figure(name, 2))
            if key == "row" and line.text(3):
                self.add("longest", name, line.figure(f"longest {name}", 3))

    def account(self) -> Account | None:
        account = self.usual_account()
        self._add_layout(account)
        if "loop" not in self.last:  # Without a start, it only prepared data or changed to another log.
            return account if "banner" in self.last and ("start" in self.last or account.failure) else None
        if account.failure or self._is_cut():
            account.failure = account.failure or CUT
            return account
        self.loops.how = "sum of the loops" if self.seen["loop"] > 1 else ""
        account.elapsed, account.values["runs"] = self.loops, self.seen["loop"]
        # Rounding, and so the layout, decides when a minimisation ends.
        account.problem = {"atoms": self.atoms, "steps": f"{self.steps.value - self.minimising_steps:.0f}"}
        account.figures["work_count", "steps"] = self.steps
        timers = self.timers("mean", self.loops)
        if sum(timer.share.value for timer in timers) >= COVERED:
            account.timers = timers
            self._add_communication(account)
            self._add_balance(account)
        return account

    def _is_cut(self) -> bool:
        if "start" in self.last and self.last["start"].number > self.last["loop"].number:
            return True
        # Versions with the older table print no last line.
        return "banner" in self.last and "end" not in self.last and "old row" not in self.last

    def _add_layout(self, account: Account) -> None:
        account.ranks = self.figure("loop", 3) or self.figure("loop", 2)
        account.threads = self.figure("loop", 4) or account.threads
        if line := self.last.get("no threads"):
            account.threads = line.one("threads")
        if not account.ranks and (grid := self.last.get("grid")):
            x, y, z = (grid.figure("ranks along an axis", axis) for axis in (1, 2, 3))
            account.ranks = Figure(x.value * y.value * z.value, [*x.cells, *y.cells, *z.cells], "product")

    def _add_communication(self, account: Account) -> None:
        account.note_communication([timer for timer in account.timers if timer.name == "Comm"])
        if share := account.figures.get(("mpi_fraction", "")):
            account.values["mpi_fraction"] = share.value
            # Long-range solvers and fixes communicate too, under their own timers.
            hidden = sum(t.share.value for t in account.timers if t.name in ("Kspace", "Modify", "Sync"))
            share.bound = "lower" if hidden > 1 - COVERED else "exact"

    def _add_balance(self, account: Account) -> None:
        mean, longest = (self.sums.get(table, {}).get("Pair") for table in ("mean", "longest"))
        if not (mean and longest and account.ranks and account.ranks.value > 1):
            return
        if 0 < mean.value <= longest.value <= self.loops.value:
            cells = [*mean.cells, *longest.cells]
            balance = Figure(mean.value / longest.value, cells, "mean ÷ longest time")
            account.figures["load_balance", "Pair"], account.values["load_balance"] = balance, balance.value
            # The other sections may be uneven too.
            kept, how = 1 - (longest.value - mean.value) / self.loops.value, "1 − share lost in Pair"
            account.figures["load_balance", ""] = Figure(kept, [*cells, *self.loops.cells], how, "upper")


READER = reader_of(
    LammpsLog, "lammps-log", "mpirun -np 64 lmp -in in.lj -log ranks-64.log", "Loop time of ", "LAMMPS ("
)
