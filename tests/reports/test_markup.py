import subprocess
import sys
from html import escape

import pytest

from reports.markup import render_markdown


def test_tables_and_fenced_code_are_understood():
    html = render_markdown("| a | b |\n|---|--:|\n| 1 | 2 |\n\n```c\nif (a < b) {}\n```")
    assert '<td align="right">2</td>' in html
    assert "<pre><code>if (a &lt; b) {}\n</code></pre>" in html


@pytest.mark.parametrize("tag", ["<script>alert(1)</script>", "<b>bold</b>", "a <img src=x> b", "<!-- x -->"])
def test_raw_html_shows_as_text(tag):
    assert render_markdown(tag) == f"<p>{tag.replace('<', '&lt;').replace('>', '&gt;')}</p>"


@pytest.mark.parametrize(
    "text", ["![a](https://example.org/a.png)", "![a]\n\n[a]: https://example.org/a.png"]
)
def test_images_are_not_loaded(text):
    html = render_markdown(text)
    assert "<img" not in html
    assert "![a]" in html


@pytest.mark.parametrize("address", ["https://example.org/a", "http://example.org", "mailto:a@example.org"])
def test_web_and_mail_links_are_kept(address):
    assert f'href="{address}"' in render_markdown(f"[here]({address})")


@pytest.mark.parametrize(
    "address", ["javascript:go", "file:///a", "data:text/html,a", "/a", "//example.org", "#a"]
)
def test_other_links_lead_nowhere(address):
    html = render_markdown(f"[here]({address})")
    assert "here" in html
    assert "href" not in html


def test_headings_nest_below_the_page_without_gaps():
    assert render_markdown("# A\n#### B\n# C").split() == ["<h3>A</h3>", "<h4>B</h4>", "<h3>C</h3>"]
    assert render_markdown("## A", top_heading=4) == "<h4>A</h4>"


def test_endless_nesting_loses_nothing():
    assert "deep" in render_markdown("- " * 600 + "deep")


@pytest.mark.parametrize("opening", ["[", "[a](", "```c\n"])
def test_text_full_of_unclosed_links_is_shown_as_typed(opening):
    assert render_markdown(opening * 500) == f"<pre>{opening * 500}</pre>"


def test_many_real_links_are_still_links():
    assert render_markdown("[a](https://example.org) " * 200).count("href") == 200


@pytest.mark.parametrize(
    "text",
    [
        "#SBATCH --nodes=2",
        "#include <mpi.h>",
        "2*3*4",
        "(a+b)*(c+d)*(e+f) and x**2+y**2 and n * m * k",
        "rm *.o src/*.mod lib/*",
        "__global__ void add(double *a, char **names, int* n, float* x)",
        "OMP_NUM_THREADS and my_own_name",
        "[rank0]: Killed",
        "table[i](x)",
        "ssh ada@login.example.org",
    ],
)
def test_scripts_formulas_and_logs_stay_as_typed(text):
    assert render_markdown(text) == f"<p>{escape(text)}</p>"


def test_emphasis_and_addresses_in_brackets_work():
    html = render_markdown("*One*, **two**: (_three_) at <https://example.org/a_b_c>.")
    assert html.startswith("<p><em>One</em>, <strong>two</strong>: (<em>three</em>) at ")
    assert 'href="https://example.org/a_b_c"' in html


def table(columns, rows):
    return "a|" * columns + "\n" + "-|" * columns + "\n" + "|\n" * rows


def test_tables_of_up_to_5000_cells_in_all_are_drawn():
    assert render_markdown(table(10, 499)).count("<td>") == 4990
    assert render_markdown(f"{table(10, 300)}\n{table(10, 300)}").startswith("<pre>a|a|")


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (400 * 10**6, 400 * 10**6))
from reports.markup import render_markdown
print(render_markdown(sys.stdin.read()), end="")
"""


def test_a_small_text_that_asks_for_two_million_cells_is_shown_as_typed_under_a_memory_cap():
    text = table(1000, 2000)
    command = [sys.executable, "-c", CAPPED]
    shown = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60, check=True)
    assert shown.stdout == f"<pre>{text}</pre>"
