import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hashbench.core.errors import InputError
from hashbench.experiment.config.loading import load_experiment
from hashbench.experiment.plan import make_plan

CLEAN = """\
dataset: toy
split: standard
bits: [8]
tasks: [image->text]
metrics: [map@10]
ties: index
methods:
  - cmfh
  - {name: hdmfh, params: {theta: 0.0001}}
"""


@pytest.fixture
def plan_of(tmp_path, toy):
    def plan(text):
        path = tmp_path / "wiki.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return make_plan(load_experiment(path))

    return plan


def work(plan):
    return [(planned.row.label, planned.scores_key) for planned in plan.trials]


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("0.0001", "1e-4"),
        ("[8]", "8"),
        ("[8]", "'8'"),
        ("cmfh", "CMFH"),
        ("image->text", "Image -> Text"),
        ("image->text", "image → text"),
        ("map@10", "mAP@10"),
        ("ties: index", "Ties: INDEX"),
        ("standard", "Standard"),
        ("dataset", "\ufeffdataset"),
        ("dataset", "---\n# A title\n\ndataset"),
        ("\n", "\r\n"),
        ("\n", "  \n\n"),
        ("- cmfh", "- Name: cmfh\n    params:"),
        ("{theta: 0.0001}", "{<<: {theta: 1}, theta: 0.0001}"),
    ],
)
def test_a_config_as_people_type_it_plans_the_same_work(plan_of, clean, typed):
    assert work(plan_of(CLEAN.replace(clean, typed))) == work(plan_of(CLEAN))


@pytest.mark.parametrize(
    ("clean", "broken", "message"),
    [
        (
            "theta",
            "mue",
            "wiki.yaml:9: methods[1].params: unknown parameter 'mue' for hdmfh. Did you mean 'mu'?",
        ),
        ("metrics", "metrcs", "wiki.yaml:5: unknown key 'metrcs'. Did you mean 'metrics'?"),
        ("dataset", "datset", "wiki.yaml:1: unknown key 'datset'. Did you mean 'dataset'?"),
        ("params", "parms", "wiki.yaml:9: methods[1]: unknown key 'parms'. Did you mean 'params'?"),
        ("ties: index", "bits: 16", "wiki.yaml:6: 'bits' is repeated from line 3"),
        ("ties: index", "Bits: 16", "wiki.yaml:6: Bits: 'bits' is repeated"),
        ("ties: index", "ties: indx", "wiki.yaml:6: ties: 'indx' is not a choice. Did you mean 'index'?"),
        ("ties: index", "seeds: 5", "wiki.yaml:6: seeds: 5 could be one seed or a number of them"),
        ("ties: index", "seeds: [1, 1]", "wiki.yaml:6: seeds: 1 is given twice"),
        (
            "ties: index",
            "views: [image]",
            "wiki.yaml:4: tasks[0]: image->text needs a view that `views` leaves",
        ),
        ("ties: index", "preprocess: {image: l3}", "wiki.yaml:6: preprocess.image[0]: unknown preprocessing"),
        ("cmfh", "cmhf", "wiki.yaml:8: methods[0]: unknown method 'cmhf'. Did you mean"),
        ("cmfh", "{name: itq, label: HDMFH}", "methods[0] is also labelled 'HDMFH'"),
        ("cmfh", "gone.py:Mine", "wiki.yaml:8: methods[0]: there is no file"),
        ("->text", "->txt", "wiki.yaml:4: tasks[0]: dataset toy has no view 'txt'. Did you mean 'text'?"),
        ("->text", " to text", "wiki.yaml:4: tasks[0]: 'image to text' is not a task"),
        ("toy", "tyo", "wiki.yaml:1: dataset: there is no dataset 'tyo'"),
        ("standard", "standrd", "wiki.yaml:2: split: dataset toy has no split 'standrd'. Did you mean"),
        ("standard", "{query: 0.1}", "wiki.yaml:2: split: the key 'database' is missing"),
        ("[8]", "[0]", "wiki.yaml:3: bits[0]: 0 will not do"),
        ("[8]", "[true]", "wiki.yaml:3: bits[0]: expected a number"),
        ("[8]", "[100000]", "less than or equal to 4096"),
        ("[8]", "[8", "this is not valid YAML"),
        ("map@10", "mrr", "wiki.yaml:5: metrics[0]:"),
        ("0.0001", ".nan", "wiki.yaml:9: methods[1].params: hdmfh's theta"),
        ("0.0001", "true", "takes a number, not true"),
        ("0.0001", "0,5", "Write numbers with a decimal point"),
        ("theta: 0.0001", "seed: 3", "seed is not set here, but by the config's `seeds`"),
        ("params: {theta: 0.0001}", "grid: {theta: [1, -1]}", "wiki.yaml:9: methods[1].grid: hdmfh's theta"),
        ("  - cmfh", "\t- cmfh", "wiki.yaml:8: this is not valid YAML: it has a tab here"),
        ("toy", "!!python/object/apply:os.getcwd []", "os.getcwd has no meaning here"),
        ("dataset: ", "dataset:\xa0", "The file has no-break spaces"),
        (CLEAN, "", "a config is a list of `key: value` lines"),
    ],
)
def test_an_error_names_the_place_and_the_cause(plan_of, clean, broken, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan_of(CLEAN.replace(clean, broken))


def test_text_in_another_encoding_is_named_as_such(plan_of):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        plan_of(f"title: café\n{CLEAN}".encode("cp1252"))


@pytest.mark.parametrize("label", ["007", "1e-4", "true", "2027-01-02"])
def test_a_label_that_looks_like_a_value_stays_as_written(plan_of, label):
    assert plan_of(CLEAN.replace("cmfh", f"{{name: cmfh, label: {label}}}")).rows[0].label == label


def alias_bomb(opening, closing):
    levels = [f"a{n}: &a{n} {opening}{', '.join([f'*a{n - 1}'] * 9)}{closing}" for n in range(1, 12)]
    return "\n".join(["a0: &a0 {x: 1}", *levels])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (alias_bomb("[", "]"), "expand to at most"),
        (alias_bomb("{<<: [", "]}"), "expand to at most"),
        ("a: &a [*a]", "nested at most"),
        ("a:\n " + "- " * 3000, "nested at most"),
        ("#" * 100_000, "at most 65,536 bytes"),
        (
            CLEAN.replace(
                "params: {theta: 0.0001}", f"grid: {dict.fromkeys('abcdef', str(list(range(50)))[1:-1])}"
            ),
            "limit is",
        ),
    ],
    ids=["aliases", "merges", "cycle", "depth", "size", "grid"],
)
def test_input_past_a_limit_is_refused(plan_of, text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text)


def test_extends_replaces_whole_keys_and_blames_the_file_at_fault(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/parent.yaml").write_text(CLEAN)
    (tmp_path / "child.yaml").write_text("extends: base/parent.yaml\nbits: 32\n")
    child = load_experiment(tmp_path / "child.yaml")
    assert (child.config.bits, child.config.ties, child.folder) == ([32], "index", tmp_path / "base")

    (tmp_path / "base/parent.yaml").write_text(CLEAN.replace("index", "none"))
    with pytest.raises(InputError, match=r"parent\.yaml:6: ties"):
        load_experiment(tmp_path / "child.yaml")
    (tmp_path / "base/parent.yaml").write_text("extends: ../child.yaml")
    with pytest.raises(InputError, match="extends itself"):
        load_experiment(tmp_path / "child.yaml")


def test_a_misspelt_bundled_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'quickstart'"):
        load_experiment("quikstart")


PIECES = [
    *"[]{}:,-&*!|>'\"#%?@` \n\t\0é",
    "<<: ",
    "null",
    "1e999",
    "0x",
    "9" * 5000,
    "!!int ",
    "&a ",
    "*a",
    "~/",
]
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=6)
    | st.sampled_from(["itq", "l2"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["name", "params", "grid", "tune", "query", "all", "rounds", 1]), inner
        )
    ),
    max_leaves=6,
)


def plans_or_refuses(make):
    """Any exception but InputError fails the test."""
    with suppress(InputError):
        plan = make()
        assert plan.rows
        assert plan.setups[0].tasks


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 9), st.sampled_from(PIECES)), max_size=3)
)
def test_damaged_text_never_gives_a_traceback(plan_of, edits):
    text = CLEAN
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    plans_or_refuses(lambda: plan_of(text))


@settings(max_examples=300)
@given(
    st.sampled_from(
        [
            "dataset",
            "split",
            "views",
            "preprocess",
            "bits",
            "seeds",
            "tasks",
            "metrics",
            "scopes",
            "methods",
            "report",
            "extends",
            "conditions",
            "stream",
            "relevance",
            "tune",
        ]
    ),
    VALUES,
)
def test_a_value_of_any_shape_never_gives_a_traceback(toy, key, value):
    plans_or_refuses(lambda: make_plan(load_experiment({"dataset": "toy", "methods": "itq", key: value})))
