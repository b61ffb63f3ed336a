"""Accelerators as their makers state them. Peaks leave out the tensor cores."""

_A100 = {
    "single_peak": "19.5 TFLOP/s",
    "double_peak": "9.7 TFLOP/s",
    "host_link": "32 GB/s",  # PCIe 4.0 x16. The sheet adds both directions, here and below.
    "source": "NVIDIA's A100 data sheet",
}
PRESETS = {
    "NVIDIA A100 SXM 40 GB": {**_A100, "memory": "40 GB", "bandwidth": "1555 GB/s"},
    "NVIDIA A100 SXM 80 GB": {**_A100, "memory": "80 GB", "bandwidth": "2039 GB/s"},
    "NVIDIA H100 SXM": {
        "single_peak": "66.9 TFLOP/s",
        "double_peak": "33.5 TFLOP/s",
        "memory": "80 GB",
        "bandwidth": "3.35 TB/s",
        "host_link": "64 GB/s",  # PCIe 5.0 x16.
        "source": "NVIDIA's H100 data sheet and architecture white paper",
    },
}
