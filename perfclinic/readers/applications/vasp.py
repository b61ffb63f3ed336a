"""VASP's OUTCAR."""

from perfclinic.readers.applications.collecting import reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Line, Log


class VaspLog(Log):
    PROGRAM = "VASP"
    LINES = {
        "banner": r"vasp\.(\d\.\d+(?:\.\d+)?)",
        "outcar": r"executed on .{1,60} date \d",
        "ranks": rf"running on +{COUNT} (?:total cores|nodes)",  # Before 5.3, ranks are called nodes.
        "layout": rf"running +{COUNT} mpi-ranks, (?:with +{COUNT} threads/rank,? ?)?(?:on +{COUNT} nodes)?",
        "serial": r"serial version",
        "sizes": rf"k-points +NKPTS = *{COUNT}.{{1,80}}NBANDS= *{COUNT}",
        "atoms": rf"number of dos .{{1,60}}NIONS = *{COUNT}",
        "cut-off": rf"ENCUT  = *{NUMBER} eV",
        "SCF cycles": r"LOOP: +cpu time",
        "ionic steps": r"LOOP\+: +cpu time",
        "timer": rf"([A-Z\d][\w-]{{1,15}}) *: +cpu time.{{1,20}}: real time *{NUMBER}",
        "elapsed": rf"Elapsed time \(sec\): *{NUMBER}",
        "profile": r"Flat profile",
        "row": rf"([a-z]\w{{0,60}}) ++{NUMBER} ++\d++ *$",
        "end": r"Accumulative profile",
        "stop": r"(?:soft|hard) stop encountered",
    }
    SETUP = {"outcar": "date"}

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        # The row total_time is what no routine accounts for.
        if key == "timer" or (key == "row" and "profile" in self.last and line.text() != "total_time"):
            self.add(key, line.text(), line.figure(line.text(), 2))

    def account(self) -> Account | None:
        if "outcar" not in self.last:  # The screen output has the banner too, but no time.
            return None
        account = self.usual_account()
        if "layout" in self.last:
            account.ranks, account.threads, account.nodes = (self.figure("layout", n) for n in (1, 2, 3))
        elif serial := self.last.get("serial"):
            account.ranks = serial.one("ranks")
        account.problem |= {"k-points": self.text("sizes"), "cut-off": self.text("cut-off")}
        account.figures["work_count", "bands"] = self.figure("sizes", 2)  # VASP raises them to fit the ranks.
        account.figures |= {("work_count", key): self.tally(key) for key in ("SCF cycles", "ionic steps")}
        account.timers = self.timers("row", account.elapsed) or self.timers("timer", account.elapsed)
        account.note_communication([timer for timer in account.timers if timer.name.startswith("m_")])
        return account


READER = reader_of(VaspLog, "vasp-outcar", "mpirun -np 128 vasp_std", "vasp.4.", "vasp.5.", "vasp.6.")
