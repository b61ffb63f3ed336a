"""The log of an OpenFOAM solver, from openfoam.com or openfoam.org."""

import re

from perfclinic.readers.applications.collecting import CUT, reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Figure, Line, Log

SHORTEST = 10  # Whole seconds say too little of a shorter run.


class OpenFoamLog(Log):
    PROGRAM = "OpenFOAM"
    LINES = {
        "elapsed": rf"ExecutionTime = \S{{1,20}} s +ClockTime = {NUMBER} s",
        "time": r"Time = ([\d.e+-]{1,20})s? *$",
        "banner": r"Build +: (?:.{0,60}(?:version|OPENFOAM)=)?(\S+)",
        "solver": r"Exec +: (?:\S{0,300}/)?([^\s/]{1,60})",
        "master": r'Host +: "?([^\s"]{1,200})',
        "ranks": rf"nProcs +: {COUNT}",
        "host": r'\("?([^\s"]{1,200})"? \d+\) *$',
        "slaves": r'(?:Slaves +: \d+\()?"[^\s"]{1,200}\.\d+"',  # Each is a host and a process id.
        "begun": r"Create time",
        "stop": r"(?:\[\d+\] *){0,9}--> FOAM FATAL",
        "end": r"End *$",
        "date": r"Date +: ",
    }
    SETUP = {"date": "date"}

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        if key in ("host", "slaves") and "begun" not in self.last:
            hosts = [line.text()] if key == "host" else re.findall(r'"(\S+?)\.\d+"', line.match.string)
            for host in hosts:
                self.add("hosts", host, line.one("host"))

    def account(self) -> Account | None:
        is_utility = "end" in self.last and "elapsed" not in self.last  # Such as blockMesh.
        if "solver" not in self.last or "ranks" not in self.last or is_utility:
            return None
        account = self.usual_account()
        account.program = f"OpenFOAM {self.text('solver')}"
        account.nodes = self._nodes()
        if "end" not in self.last:
            account.failure, account.elapsed = account.failure or CUT, None
        elif account.elapsed and "." not in self.text("elapsed") and account.elapsed.value < SHORTEST:
            account.failure = f"its time is in whole seconds, and under {SHORTEST} of them. Run more steps"
        else:
            # The log does not state the mesh, so nothing shows that two runs solve one problem.
            account.settings["end time"] = self.text("time")
        account.figures["work_count", "steps"] = self.tally("elapsed")
        return account

    def _nodes(self) -> Figure | None:
        hosts = dict(self.sums.get("hosts", {}))
        if "master" in self.last and ("slaves" in self.last or self.text("ranks") == "1"):
            hosts[self.text("master")] = self.last["master"].one("host")
        return (
            Figure(len(hosts), [host.cells[0] for host in hosts.values()], "hosts listed") if hosts else None
        )


READER = reader_of(OpenFoamLog, "openfoam-log", "mpirun -np 64 simpleFoam -parallel > log", "nProcs : ")
