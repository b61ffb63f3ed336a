from tests.folders import read

HEAD = """# callgrind format
version: 1
cmd:  ./app
positions: instr line
events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim
"""
BODY = """ob=(1) /home/me/app
fn=(1) main
0x1100 7 50 50 0 0 40 0 0 30
+4 * 50 0 0 0 0 0 0 0 0 50 20
cob=(2) /lib/libm.so.6
cfn=(2) pow
calls=50 0x9000 1
+2 +1 9000 9000
-6 -1 10 10 0 0 5
ob=(2)
0x9000 1 70 0 70 0 0 7
"""


def test_it_follows_short_names_and_relative_addresses_and_leaves_out_what_calls_cost():
    found = {(fact.scope, fact.metric): fact.value for fact in read((HEAD + BODY).encode()).facts}
    assert found == {
        ("app at 0x1100", "simulated_instructions"): 60,
        ("app at 0x1100", "simulated_near_misses"): 45,
        ("app at 0x1100", "simulated_far_misses"): 30,
        ("app at 0x1104", "simulated_instructions"): 50,
        ("app at 0x1104", "simulated_mispredictions"): 20,
        ("libm.so.6 at 0x9000", "simulated_instructions"): 70,
        ("libm.so.6 at 0x9000", "simulated_near_misses"): 7,
    }


BY_LINE = """creator: callgrind-3.10.0
events: Ir
fn=(1) main
3 10
cfn=(2) walk
calls=1 9
4 90
fn=(2)
9 30
fn=(3) walk'2
+1 60
"""


def test_counts_by_line_give_each_function_its_own_instructions():
    values = read(BY_LINE + "totals: 100\n").values
    assert values == {"instructions": 100, "top_function": "walk", "top_function_fraction": 0.9}


def test_a_file_without_its_end_gives_no_hotspots():
    reading = read(BY_LINE)
    assert reading.warnings
    assert not reading.facts
