"""Columns that differ hold a verdict back until they are marked."""

from playwright.sync_api import expect

from tests.browser.steps import fill, press

NOISE = (1.0, 1.004, 0.997, 1.002, 0.995, 1.006)


def runs(time, compiler, checksum):
    rows = (f"solve,{time * noise:.2f},{compiler},{checksum},n1" for noise in NOISE)
    return "\n".join(["task,time (s),compiler,checksum,host", *rows])


def test_marking_columns(administrator_page, audit):
    page = administrator_page
    page.goto("/comparisons/new/")
    fill(page, {"before_text": runs(100, "gcc", 17), "after_text": runs(80, "icx", 18)})
    press(page, "Compare")
    expect(page.get_by_role("heading", name="but checksum and compiler changed too")).to_be_visible()
    audit(page)
    page.get_by_role("group", name="Changed on purpose").get_by_label("compiler").check()
    page.get_by_role("group", name="A result, not a setting").get_by_label("checksum").check()
    press(page, "Judge again")
    expect(page.get_by_role("heading", name="20% less time than before")).to_be_visible()
    audit(page)
