import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfclinic.files.decisions_file import read_decisions, write_decisions
from perfclinic.model.decisions import Decision
from perfclinic.model.errors import InputError
from perfclinic.model.machines.content import machine_from, parse_figure, written
from perfclinic.model.machines.decided import assessed_machine, machines_of, register_facts
from perfclinic.model.machines.machine import NODE, PRESETS
from perfclinic.model.units import parse_bandwidth
from perfclinic.readers.machines.loading import load_machine
from tests.machine_output import ALL_CORES, LSCPU, NCU, ONE_CORE, PEAK, bench


def from_output(folder, **files):
    for name, content in files.items():
        (folder / f"{name}.txt").write_bytes(content)
    return load_machine(folder)


@pytest.mark.parametrize(
    ("text", "rate"),
    [("3.35 TB/s", 3.35e12), ("2 GiB/s", 2**31), ("900MByte/s", 9e8), ("25 GBps", 25e9), ("5 GB per s", 5e9)],
)
def test_bandwidths_are_in_bytes_a_second(text, rate):
    assert parse_bandwidth(text) == pytest.approx(rate)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        *((text, "in bits") for text in ("200 Gb/s", "200 gb/s", "200 Gbit/s", "200 Gbps")),
        *((text, "not a bandwidth") for text in ("200 GB", "32 GT/s", "8 GFLOP/s", "200 G/s")),
        ("200", "no unit"),
    ],
)
def test_what_is_not_bytes_a_second_is_refused(text, fault):
    with pytest.raises(InputError, match=fault):
        parse_bandwidth(text)


@given(st.sampled_from(["memory_per_node", "memory_bandwidth", "scalar_peak"]), st.integers(1, 10**15))
def test_a_written_figure_reads_back(key, value):
    assert parse_figure(NODE[key], written(NODE[key], float(value))) == pytest.approx(value, rel=1e-5)


def test_tool_output_gives_figures_with_their_lines(tmp_path):
    vector = bench("peakflops_avx_fma", 1, 16000, mflops=48000)
    machine = from_output(tmp_path, lscpu=LSCPU, peak=PEAK, vector=vector, one=ONE_CORE, every=ALL_CORES)
    assert (machine.sockets, machine.cores_per_node, machine.last_level_cache) == (2, 32, 128 * 2**20)
    assert (machine.scalar_peak, machine.vector_peak) == (8e9, 48e9)
    assert (machine.core_bandwidth, machine.memory_bandwidth) == (12e9, 200e9)
    assert machine.sources["memory_bandwidth"].startswith("every.txt, line 7")
    assert machine.memory_per_node is None


@pytest.mark.parametrize(
    "files",
    [
        {"lscpu": LSCPU, "stream": ONE_CORE},
        {"lscpu": LSCPU, "stream": bench("stream", 16, 2 * 10**9, mbytes=100000)},
        {"lscpu": LSCPU, "stream": bench("stream", 32, 330 * 10**6, mbytes=500000)},  # 2.5 × the cache.
        {"peak": PEAK, "stream": ALL_CORES},  # Nothing says that 32 cores are all of them.
    ],
)
def test_only_a_stream_from_memory_on_all_cores_is_the_nodes_bandwidth(tmp_path, files):
    assert from_output(tmp_path, **files).memory_bandwidth is None


def test_a_login_nodes_description_lends_nothing(tmp_path):
    login = b"Architecture: x86_64\nCPU(s): 8\nThread(s) per core: 1\nCore(s) per socket: 8\nSocket(s): 1\n"
    machine = from_output(tmp_path, a_login=login + b"MemTotal: 1000000 kB\nMemFree: 10 kB\n", node=LSCPU)
    assert (machine.cores_per_node, machine.sockets, machine.memory_per_node) == (32, 2, None)


def test_ncus_attributes_agree_with_the_h200s_data_sheet(tmp_path):
    (gpu,) = from_output(tmp_path, ncu=NCU).accelerators
    assert (gpu.name, gpu.count, gpu.host_link) == ("NVIDIA H200", None, None)
    assert (gpu.single_peak, gpu.double_peak, gpu.bandwidth) == pytest.approx(
        (67e12, 33.5e12, 4.8e12), rel=0.01
    )
    assert gpu.memory == pytest.approx(141 * 2**30, rel=0.01)


def test_nvidia_smi_counts_the_gpus(tmp_path):
    listing = b"index, name, memory.total [MiB]\n0, NVIDIA A100, 40960 MiB\n1, NVIDIA A100, 40960 MiB\n"
    (gpu,) = from_output(tmp_path, smi=listing).accelerators
    assert (gpu.name, gpu.count, gpu.memory) == ("NVIDIA A100", 2, 40 * 2**30)


def test_a_machine_file_states_its_sources(tmp_path):
    (path := tmp_path / "big.toml").write_text(
        "format = 1\ncores_per_node = 64\n"
        'memory_bandwidth = "300 GB/s"\nsources.memory_bandwidth = "STREAM"\n'
        '[[accelerator]]\nname = "GPU"\ndouble_peak = "33.5 TFLOP/s"\nsource = "Data sheet"\n'
    )
    machine = load_machine(path)
    assert (machine.name, machine.cores_per_node, machine.memory_bandwidth) == ("big", 64, 300e9)
    assert machine.sources == {"cores_per_node": "big.toml", "memory_bandwidth": "STREAM"}
    assert machine.accelerators[0].sources == {"double_peak": "Data sheet"}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('memory_bandwith = "3 GB/s"', "Did you mean memory_bandwidth"),
        ("scalar_peak = 8.8", "scalar_peak: .* no unit"),
        ('memory_per_node = "-1 GB"', "more than zero"),
        ('[[accelerator]]\nname = "A"\nhost_link = "200 Gb/s"', "accelerator 1: host_link: .* bits"),
        ("[[accelerator]]\ncount = 1", "accelerator 1: name"),
        ('[[accelerator]]\nname = "A"\n[[accelerator]]\nname = "A"', "listed twice"),
        ('sources = "STREAM"', "must be a table"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_faulty_machine_file_names_the_place(tmp_path, text, fault):
    (path := tmp_path / "big.toml").write_text(text)
    with pytest.raises(InputError, match=f"big.toml: .*{fault}"):
        load_machine(path)


def test_a_folder_that_describes_no_machine_says_what_would(tmp_path):
    with pytest.raises(InputError, match="Give the output of lscpu"):
        from_output(tmp_path, notes=b"Nothing yet.")


def test_decisions_hold_the_assessed_machine_and_the_targets(tmp_path):
    own = Decision("machine", "Own", {"scalar_peak": "8 GFLOP/s", "source": "likwid-bench", "assessed": True})
    target = Decision("machine", "Big", {"accelerator": [{"name": n, **p} for n, p in PRESETS.items()]})
    (path := tmp_path / "decisions.toml").write_bytes(write_decisions([target, own]))
    decisions = read_decisions(path)
    assert [machine.name for machine in machines_of(decisions)] == ["Big", "Own"]
    assert assessed_machine(decisions).name == "Own"
    (peak,) = register_facts(decisions)
    assert (peak.value, str(peak.source)) == (8e9, "from the register of machines: Own (likwid-bench)")
    path.write_bytes(write_decisions([Decision("machine", "Own", {"scalar_peak": "fast"})]))
    with pytest.raises(InputError, match="decision 1: scalar_peak"):
        read_decisions(path)


def test_the_h100_preset_is_its_data_sheet():
    (gpu,) = machine_from(
        {"name": "M", "accelerator": [{"name": "G", **PRESETS["NVIDIA H100 SXM"]}]}
    ).accelerators
    assert (gpu.bandwidth, gpu.double_peak, gpu.single_peak, gpu.memory) == pytest.approx(
        (3.35e12, 33.5e12, 66.9e12, 8e10)
    )


def test_a_plain_stream_gains_its_write_allocate_traffic_and_yields_to_a_better_kernel(tmp_path):
    plain = bench("stream_avx", 32, 8 * 10**9, mbytes=180000)
    assert from_output(tmp_path, lscpu=LSCPU, plain=plain).memory_bandwidth == pytest.approx(240e9)
    assert from_output(tmp_path, exact=ALL_CORES).memory_bandwidth == 200e9


@pytest.mark.parametrize(
    ("domains", "start", "taken"),
    [("N", "Each", True), ("S0 S1", "Each", True), ("S0", "Each", False), ("N", "First", False)],
)
def test_the_nodes_bandwidth_needs_all_of_its_memory(tmp_path, domains, start, taken):
    lines = [
        f"Allocate: Process running on hwthread 0 (Domain {name}) - Vector\n" for name in domains.split()
    ]
    placed = "".join([*lines, f"Initialization: {start} thread in domain\n"]).encode() + ALL_CORES
    assert bool(from_output(tmp_path, lscpu=LSCPU, stream=placed).memory_bandwidth) == taken
