"""Every tool's reader. Where a file holds several outputs, the earliest here names its format."""

from perfclinic.files.bundles import BUNDLES
from perfclinic.readers.deferring import deferred
from perfclinic.readers.plugins import load_plugins
from perfclinic.readers.reader import Reader


def declared() -> tuple[Reader, ...]:
    """The readers themselves. Everything else uses READERS, which imports each when it is needed."""
    from perfclinic.readers.applications import castep, cp2k, espresso, gromacs, lammps, namd, openfoam, vasp
    from perfclinic.readers.cpu import (
        likwid_bench,
        likwid_counters,
        likwid_topology,
        lscpu,
        meminfo,
        perf_stat,
    )
    from perfclinic.readers.gpu import databases, ncu, nsys, nvidia_smi, rocprof
    from perfclinic.readers.io import darshan_binary, darshan_text, ior
    from perfclinic.readers.jobs import schedulers
    from perfclinic.readers.parallel import caliper, craypat, cube, maqao, scorep_score
    from perfclinic.readers.profiles import (
        aps,
        callgrind,
        counts,
        gprof,
        linaro_report,
        mpip,
        ompi_monitoring,
        perf_report,
        strace,
        talp,
        vtune,
    )
    from perfclinic.readers.samples import (
        folded,
        kit_profile,
        perf_samples,
        profile_file,
        pstats,
        scalene,
        speedscope,
    )
    from perfclinic.readers.timing import gnu_time, hyperfine, measure, sacct, suites

    return (
        darshan_binary.READER,
        darshan_text.READER,
        ior.READER,
        ncu.READER,
        nsys.READER,
        rocprof.READER,
        databases.NSYS_READER,
        databases.ROCPROF_READER,
        nvidia_smi.READER,
        linaro_report.READER,
        aps.READER,
        talp.READER,
        craypat.READER,
        cube.READER,
        scorep_score.READER,
        caliper.READER,
        maqao.READER,
        mpip.READER,
        ompi_monitoring.READER,
        counts.READER,
        vtune.READER,
        perf_report.READER,
        gprof.READER,
        callgrind.READER,
        perf_samples.READER,
        folded.READER,
        speedscope.READER,
        scalene.READER,
        pstats.READER,
        strace.READER,
        # Counters wrap benchmarks, and a job prints the node's description in passing.
        likwid_counters.MPIRUN,
        likwid_counters.PERFCTR,
        perf_stat.READER,
        likwid_bench.READER,
        likwid_topology.READER,
        lscpu.READER,
        meminfo.READER,
        profile_file.READER,
        profile_file.SOURCE,
        kit_profile.READER,
        measure.READER,
        measure.COPIES,
        hyperfine.READER,
        suites.PYTEST,
        suites.GOOGLE,
        gnu_time.READER,
        gromacs.READER,
        castep.READER,
        lammps.READER,
        vasp.READER,
        cp2k.READER,
        espresso.READER,
        openfoam.READER,
        namd.READER,
        sacct.READER,
        schedulers.SEFF,
        schedulers.PBS,
        schedulers.LSF,
    )


READERS = {reader.format: reader for reader in deferred(declared)}
PLUGINS = load_plugins([*READERS, *(kind.format for kind in BUNDLES), "table", "archive", "kit"])
READERS |= {plugin.reader.format: plugin.reader for plugin in PLUGINS}


def title_of(format: str | None) -> str:
    titles: dict[str | None, str] = {kind.format: kind.title for kind in BUNDLES}
    titles |= {name: reader.title for name, reader in READERS.items()}
    return titles.get(format) or (format or "not recognised").capitalize()
