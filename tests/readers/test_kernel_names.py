import json

from capped import run_capped

from ncutui.readers.kernel_names import demangled


def tripling(levels):
    """Parameters that each hold the one before three times."""
    return "6TripleIiiiE" + "".join(f"S_I{f'S{level:X}_' * 3}E" for level in range(levels))


def backtracking(depth):
    return "_Z1fIX" + "nw" * depth + "1a"


def kernels_of(folder, symbols):
    kernels = [
        {"frame": {"name": symbol, "type": "function"}, "metrics": {"count": 1, "time (ns)": 1000}, "children": []}
        for symbol in symbols
    ]
    path = folder / "names.hatchet"
    path.write_text(json.dumps([{"frame": {"name": "ROOT", "type": "function"}, "metrics": {}, "children": kernels}]))
    return {row["full_name"] for row in json.loads(run_capped("summary", path, "--format", "json").stdout)}


def test_a_name_past_the_limit_loses_its_parameters():
    inner = "Triple<int, int, int>"
    assert demangled("_Z4fold" + tripling(1)) == f"fold({inner}, Triple<{inner}, {inner}, {inner} >)"
    assert demangled("_Z4fold" + tripling(16)) == "fold"


def test_what_is_no_symbol_stays_as_it_is():
    for name in ("", "_Z", "_Z1fv\n_Z1gv", "_Z1év", "_Z1f" + "i" * 100_000):
        assert demangled(name) == name
    assert demangled("_Z1gi") == "g(int)"


def test_a_symbol_that_takes_for_ever_costs_only_its_own_name(tmp_path):
    assert kernels_of(tmp_path, [backtracking(45), "_Z4filli"]) == {backtracking(45), "fill(int)"}


def test_many_slow_symbols_do_not_add_up(tmp_path):
    symbols = {backtracking(17) + str(number) for number in range(1000)}
    assert kernels_of(tmp_path, symbols) == symbols
