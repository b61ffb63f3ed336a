"""NAMD's output."""

from perfclinic.readers.applications.collecting import reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Figure, Line, Log


class NamdLog(Log):
    PROGRAM = "NAMD"
    LINES = {
        "banner": r"Info: NAMD (\S+(?: \S+)?) for ",
        # Charm++ calls a thread a processor, and a process a node.
        "layout": rf"Info: Running on {COUNT} processors(?:, {COUNT} nodes, {COUNT} physical nodes)?",
        "atoms": rf"Info: {COUNT} ATOMS *$",
        "steps": rf"Info: NUMBER OF STEPS +{COUNT}",
        "scripted steps": rf"TCL: (?:Running|Minimizing) for {COUNT} steps",
        "initialisation": rf"Info: Finished startup at {NUMBER} s",
        "elapsed": rf"WallClock: {NUMBER} +CPUTime",
        "stop": r"FATAL ERROR: ",
        "end": r"(?:\[Partition \d+\]\[Node \d+\] )?End of program",
    }

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        if key == "scripted steps":
            self.add("work", "steps", line.figure("steps"))

    def account(self) -> Account:
        account = self.usual_account()
        account.models = dict.fromkeys(account.models, "Charm++")
        cores, ranks, account.nodes = (self.figure("layout", group) for group in (1, 2, 3))
        account.cores, account.ranks = cores, ranks
        if cores and ranks and ranks.value and not cores.value % ranks.value:
            account.threads = Figure(cores.value / ranks.value)
        if steps := self.sums.get("work", {}).get("steps") or self.figure("steps"):
            account.figures["work_count", "steps"] = steps
            account.problem["steps"] = f"{steps.value:.0f}" if account.elapsed else ""
        account.figures["phase_time", "initialisation"] = self.figure("initialisation")
        return account


READER = reader_of(NamdLog, "namd-log", "namd3 +p16 apoa1.namd > cores-16.log", "Info: NAMD ")
