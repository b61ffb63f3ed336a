"""CP2K's output."""

from perfclinic.readers.applications.collecting import CUT, reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Line, Log

ANY = r" ++[\d.]++"


class Cp2kLog(Log):
    PROGRAM = "CP2K"
    LINES = {
        "banner": r"CP2K\| version string: +(?:CP2K version )?(\S+)",
        "ranks": rf"GLOBAL\| Total number of message passing processes +{COUNT}",
        "threads": rf"GLOBAL\| Number of threads for this process +{COUNT}",
        "project": r"GLOBAL\| Project name +(\S{1,80})",
        "task": r"GLOBAL\| Run type +(\S{1,80})",
        "atoms": rf"- Atoms: +{COUNT}",
        "steps": rf"MD(?:_PAR)?\| Number of [Tt]ime [Ss]teps +{COUNT}",
        "cycles": rf"(?:\*\*\* SCF run converged in|Leaving inner SCF loop after reaching) +{COUNT} steps",
        "table": r"- +T I M I N G",
        # Calls, depth, then the mean and the longest of its own time, and of its whole time.
        "elapsed": rf"CP2K{ANY * 5} ++{NUMBER} *$",
        "row": rf"([A-Za-z]\w{{0,60}}){ANY * 2} ++{NUMBER}{ANY * 3} *$",
        "stop": r"\* \[ABORT\]|\*\*\* .{0,60}exceeded requested execution time",
        "end": r"\*[* ]{1,30}PROGRAM ENDED AT",
        "processor": r"GLOBAL\| CPU model name[ :]+(\S.{0,100})",
    }
    SETUP = {"processor": "processor", "end": "date"}

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        if key == "row" and "table" in self.last:
            self.add("own time", line.text(), line.figure(line.text(), 2))
        elif key == "cycles":
            self.add("work", "SCF cycles", line.figure("SCF steps"))

    def account(self) -> Account:
        account = self.usual_account()
        if "end" not in self.last:
            account.failure, account.elapsed = account.failure or CUT, None
        account.problem |= {key: self.text(key) for key in ("task", "steps")}
        if "atoms" not in self.last:  # People name the project after the run too, so it is the last resort.
            account.problem["project"] = self.text("project")
        account.figures["work_count", "SCF cycles"] = self.sums.get("work", {}).get("SCF cycles")
        account.timers = self.timers("own time", account.elapsed)
        account.note_communication([timer for timer in account.timers if timer.name.startswith("mp_")])
        return account


READER = reader_of(
    Cp2kLog, "cp2k-log", "mpirun -np 64 cp2k.psmp -i in.inp -o out.log", "CP2K| version string"
)
