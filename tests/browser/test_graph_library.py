def test_an_administrator_adds_a_version_and_a_visitor_walks_it(administrator_page, visitor, audit):
    page = administrator_page
    page.get_by_role("link", name="Graphs", exact=True).click()
    audit(page)
    page.get_by_text("Versions and files: Intra-node").click()
    page.get_by_role("link", name="Add a version").click()
    editor = page.get_by_role("textbox", name="Data file")
    text = editor.input_value().replace("Significant parallelism?", "Parallel?").replace("entry =", "entri =")
    chosen = {"name": "mine.toml", "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Or upload it").set_input_files(chosen)
    page.get_by_role("button", name="Check and preview").click()
    assert 'the nearest is "entry"' in page.get_by_role("alert").inner_text()
    assert page.get_by_text("This is the text of mine.toml.").is_visible()
    audit(page)
    editor.fill(editor.input_value().replace("entri =", "entry ="))
    page.get_by_role("button", name="Check and preview").click()
    assert page.locator("ins").all_inner_texts() == ["Now: Parallel?"]
    audit(page)
    page.get_by_role("button", name="Add version").click()
    audit(page)

    page = visitor()
    page.get_by_role("link", name="Walk a decision graph").click()
    page.get_by_text("Start the walk: Intra-node").click()
    page.get_by_role("link", name="Yes", exact=True).click()
    page.get_by_role("link", name="Cannot measure", exact=True).click()
    audit(page)
    page.get_by_role("link", name="Explore both sides").click()
    page.get_by_role("link", name="Yes", exact=True).click()

    shared = visitor(page.url)
    assert "Provisional: T2 is not measured" in shared.locator(".finding").inner_text()
    assert "Parallel? Yes" in shared.get_by_label("The path to here").inner_text()
    audit(shared)
