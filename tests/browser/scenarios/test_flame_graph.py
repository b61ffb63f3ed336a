from playwright.sync_api import expect

from assessments.scoring.case import Case
from tests.reports.profiled import profiled


def test_zooming_by_pointer_and_by_keyboard(page_of, assessment, assessor, audit, monkeypatch):
    monkeypatch.setattr(Case, "result", profiled())
    page = page_of(assessor, f"/assessments/{assessment.pk}/results/")
    graph, way_back = page.locator("#flame svg"), page.get_by_role("navigation", name="Zoom out")

    def box(name):
        return graph.get_by_role("link", name=f"{name} ·")

    def width(name):
        return round(box(name).bounding_box()["width"] / graph.bounding_box()["width"], 2)

    assert width("halo") == 0.33  # 4 s of 12.
    audit(page)
    box("solve").click()
    expect(way_back).to_be_visible()
    assert width("halo") == 0.4  # Of the 10 s in solve.

    expect(box("solve")).to_be_focused()
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#flame .about")).to_contain_text("halo · The code itself · 4 s, 33.3%")
    page.keyboard.press("Enter")
    expect(graph.get_by_role("link")).to_have_text(["halo", "MPI_Wait"])
    page.emulate_media(color_scheme="dark")
    audit(page)
    page.keyboard.press("Escape")
    expect(box("solve")).to_be_focused()
    expect(graph.locator("[tabindex='0']")).to_have_count(1)

    way_back.get_by_role("link", name="The whole graph").click()
    expect(way_back).to_be_hidden()
    page.get_by_role("link", name="1 rank", exact=True).click()
    expect(graph).to_have_accessible_name("Flame graph on 1 rank")
    assert width("pow") == 0.37  # 3 s of 8.01.
