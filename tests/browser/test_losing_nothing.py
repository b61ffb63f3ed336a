from playwright.sync_api import expect

from tests.browser.steps import REQUEST, accept, fill, follow, press
from tests.machine_output import LSCPU

NODE = {"name": "lscpu.txt", "mimeType": "text/plain", "buffer": LSCPU}


def field(page, name):
    return expect(page.locator(f'[name="{name}"]'))


def test_nothing_typed_or_chosen_is_lost(administrator_page, audit):
    page, asked = administrator_page, []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    write_a_draft(page, audit)
    submit_after_signing_in_elsewhere(page)
    press(page, "Take this request")
    overview = page.url
    describe_the_machine(page, overview, audit)
    comment(page, overview, audit)
    correct_a_column(page, overview)
    add_a_machine(page, audit)
    assert not asked
    overtake_a_refilled_form(page, overview)
    assert asked == ["beforeunload"] * 2


def arrive_at(page, name):
    """A loading page names its history entry, which Playwright takes for the end of the next Back."""
    field(page, name).to_be_visible()
    page.wait_for_load_state()


def write_a_draft(page, audit):
    page.goto("/assessments/new/")
    fill(page, {"name": "Flow", "repository": "here", "revision": "v1"})
    press(page, "Save and continue")
    arrive_at(page, "benchmark")
    second_step = page.url
    page.go_back()
    arrive_at(page, "revision")
    page.go_forward()  # What was sent is no reason to ask.
    arrive_at(page, "benchmark")
    page.go_back()
    arrive_at(page, "revision")
    field(page, "revision").to_have_value("v1")
    fill(page, {"name": "Flux"})
    page.keyboard.press("Enter")
    page.wait_for_url(second_step)
    fill(page, {"benchmark": "The cavity"})
    audit(page)
    follow(page, "Overview")
    expect(page.get_by_role("heading", level=1)).to_have_text("Flux")
    page.goto(second_step)
    field(page, "benchmark").to_have_value("The cavity")


def sign_in(page):
    fill(page, {"username": "assessor@example.org", "password": "correct horse"})
    press(page, "Sign in")


def test_a_request_is_submitted_after_the_sign_in_has_ended(administrator_page):
    page = administrator_page
    page.goto("/assessments/new/")
    for step in REQUEST:
        fill(page, step)
        if "build_instructions" in step:
            page.get_by_label("MPI", exact=True).check()
        press(page, "Save and continue")
    page.context.clear_cookies(name="perfclinic_session")
    press(page, "Submit the request")
    sign_in(page)
    press(page, "Send it now")
    expect(page.get_by_role("button", name="Take this request")).to_be_visible()


def submit_after_signing_in_elsewhere(page):
    """That voids the open page's CSRF token."""
    press(page, "Save and continue")
    fill(page, {"build_instructions": "make"})
    press(page, "Save and continue")
    fill(page, {"run_instructions": "./flux"})
    follow(page, "Request")
    expect(page.get_by_role("button", name="Submit the request")).to_be_visible()
    other = page.context.new_page()
    other.goto("/accounts/sign-in/")
    sign_in(other)
    expect(other.get_by_role("heading", name="Sign in")).to_be_hidden()
    press(page, "Submit the request")
    press(page, "Send it now")


def describe_the_machine(page, overview, audit):
    page.goto(overview + "pre-assessment/machine/")
    fill(page, {"name": "Cluster", "output": LSCPU.decode()})
    press(page, "Fill in the form")
    field(page, "name").to_have_value("Cluster")
    field(page, "cores_per_node").not_to_have_value("")
    audit(page)
    press(page, "Save the machine")


def comment(page, overview, audit):
    page.goto(overview + "comments/")
    page.get_by_label("Add a comment").focus()
    page.keyboard.insert_text("x" * 20_001)
    field(page, "text").to_have_value("x" * 20_001)
    fill(page, {"text": "#SBATCH -N 2\n**Tasks:** 2*3*4"})
    press(page, "Preview")
    expect(page.locator(".previewed")).to_have_text("#SBATCH -N 2 Tasks: 2*3*4")
    page.context.clear_cookies(name="perfclinic_session")
    press(page, "Post comment")
    sign_in(page)
    audit(page)
    press(page, "Send it now")
    follow(page, "Correct")
    fill(page, {"text": "#SBATCH -N 4"})
    press(page, "Save the comment")
    expect(page.locator(".comment .prose")).to_have_text("#SBATCH -N 4")
    press(page, "Preview")
    audit(page)


def correct_a_column(page, overview):
    page.goto(overview)
    accept(page)
    follow(page, "Evidence")
    table = {"name": "runs.csv", "mimeType": "text/csv", "buffer": b"cores,time\n1,10\n2,6\n"}
    page.get_by_label("Files", exact=True).set_input_files(table)
    press(page, "Upload")
    page.get_by_label("Unit of time").select_option("min")
    follow(page, "See the results")
    expect(page.get_by_text("Your correction of runs.csv is saved.")).to_be_visible()


def add_a_machine(page, audit):
    page.goto("/machines/")
    follow(page, "Add a machine")
    page.get_by_label("Choose the files").set_input_files(NODE)
    press(page, "Add the machine")
    expect(page.get_by_label("lscpu.txt")).to_be_checked()
    audit(page)
    fill(page, {"name": "Cluster"})
    press(page, "Add the machine")
    expect(page.get_by_role("link", name="lscpu.txt").first).to_be_visible()


def overtake_a_refilled_form(page, overview):
    """The other tab stands for a colleague."""
    address, other = overview + "pre-assessment/machine/", page.context.new_page()
    page.goto(address)
    page.locator('[name="name"]').press_sequentially("My ")
    mine = page.locator('[name="name"]').input_value()
    follow(page, "Overview")
    other.goto(address)
    fill(other, {"name": "Theirs", "cores_per_node": "96"})
    press(other, "Save the machine")
    page.go_back()
    field(page, "name").to_have_value(mine)
    page.reload()
    field(page, "name").to_have_value(mine)
    field(page, "cores_per_node").to_have_value("96")
    press(page, "Save the machine")
    expect(page.locator(".error-summary")).to_contain_text("changed this to “Theirs”")
