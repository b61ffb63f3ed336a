from tests.machine_output import ALL_CORES, LSCPU, NCU, PEAK


def test_an_assessor_registers_a_machine(administrator_page, audit):
    page = administrator_page
    page.get_by_text("Site", exact=True).click()
    page.get_by_role("link", name="Machines").click()
    page.get_by_role("link", name="Add a machine").click()
    page.get_by_label("Name").fill("Cluster, GPU node")
    files = {"lscpu.txt": LSCPU, "peak.txt": PEAK, "stream.txt": ALL_CORES, "ncu.csv": NCU}
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.get_by_label("Choose the files").set_input_files(chosen)
    page.get_by_role("button", name="Add the machine").click()
    page.get_by_role("button", name="NVIDIA H100 SXM").click()
    page.get_by_label("Devices per node").fill("4")
    page.get_by_label("Source of the figures").fill("The cluster's documentation")
    page.get_by_role("button", name="Save the figures").click()
    page.get_by_text("Saved the figures.").wait_for()
    audit(page)
    page.get_by_role("link", name="stream.txt, line 7").click()
    assert "MByte/s: 200000" in page.locator(".cited-line").inner_text()
