import json
import shutil
import subprocess
from xml.etree import ElementTree

import networkx
import pytest

import conquire
from conquire import InputError, QualitativeModel, random_network
from conquire.formats.native.models import document_of

NAMES = ['=cmd|"/c" <b>&amp;', "no", "1.10", "工程 $x^$ \\N", "-a, b; c"]
AWKWARD = QualitativeModel("allen", NAMES, [(NAMES[0], NAMES[3], "p m"), (NAMES[1], NAMES[4], "eq")])


@pytest.mark.parametrize("suffix", ["json", "yaml", "csp", "target", "csv", "xlsx"])
@pytest.mark.parametrize("calculus", ["allen", "rcc8"])
def test_round_trips(folder, suffix, calculus):
    model = random_network(calculus, 9, 4, 3)
    conquire.save(model, f"m.{suffix}")
    again = conquire.load(f"m.{suffix}")
    assert (again.calculus, again.entities, again.constraints) == (model.calculus, model.entities, model.constraints)


@pytest.mark.parametrize("calculus", ["point", "rcc5", "cardinal", "rectangle"])
def test_a_csp_file_keeps_its_calculus(folder, calculus):
    conquire.save(model := random_network(calculus, 6, 3, 1.5), "m.csp")
    assert conquire.load("m.csp").constraints == model.constraints and conquire.load("m.csp").calculus is model.calculus


@pytest.mark.parametrize("suffix", ["json", "yaml", "csv", "xlsx"])
def test_names_stay_text(folder, suffix):
    conquire.save(AWKWARD, f"m.{suffix}")
    assert document_of(conquire.load(f"m.{suffix}")) == document_of(AWKWARD)
    if suffix == "csv":
        assert not any(line.lstrip('"').startswith(("=", "-")) for line in (folder / "m.csv").read_text().splitlines())


def test_graph_exports(folder):
    conquire.save(AWKWARD, "m.graphml")
    graph = networkx.read_graphml("m.graphml")
    assert [label for _, label in graph.nodes(data="label")] == NAMES and graph.edges["n0", "n3"]["relations"] == "p m"
    if shutil.which("dot"):
        conquire.save(AWKWARD, "m.dot")
        drawn = subprocess.run(["dot", "-Tsvg", "m.dot"], capture_output=True, check=True).stdout
        assert set(NAMES) <= set(ElementTree.fromstring(drawn).itertext())


@pytest.mark.parametrize("kind", ["graph", "matrix", "timeline"])
def test_pictures(folder, kind):
    conquire.save(AWKWARD, "m.svg", kind)
    assert set(NAMES) <= set(ElementTree.parse("m.svg").getroot().itertext())
    conquire.save(random_network("point", 5, 2, 1), "m.png", kind)
    assert (folder / "m.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "façade\r\n\r\n  tôle \r\n"),
        ("a.csv", "My list\n\nName\nfaçade\ntôle"),
        ("a.yaml", "- façade\n- tôle"),
        ("a.JSON", '{"entities": ["façade", "tôle"]}'),
    ],
)
def test_lists_of_names(folder, name, text, encoding):
    (folder / name).write_bytes(text.encode(encoding))
    assert conquire.load(name).entities == ("façade", "tôle")


def test_later_and_earlier(folder):
    (folder / "layers.csv").write_text("Younger;Older;url\ntop;middle;\nmiddle;bottom;\n")
    assert conquire.load("layers.csv").must("bottom", "p", "top")


def test_target_files_intersect_repeats_and_skip_comments(folder):
    (folder / "a.target").write_text("# note\nc note\nPrecedesXY MeetsXY ContainsXY 0 2\nIsMetXY DuringXY 2 0\n")
    assert conquire.load("a.target").constraints == [("0", "2", ("m", "di"))]


def test_a_calculus_from_gqr_files_travels_with_its_models(folder):
    (folder / "c.spec").write_text(
        "# two colours\ncomp_table_file t/comp\nconverse_file t/conv\nidentity same\ncalculus_size 2\n"
    )
    (folder / "t").mkdir()
    (folder / "t/conv").write_text("same :: same\nother :: other\n")
    (folder / "t/comp").write_text(
        "same : same :: (same)\nsame:other :: ( other )\nother : same :: (other)\nother : other :: (same)"
    )
    target = QualitativeModel(conquire.load_calculus("c.spec"), "abc", [("a", "b", "other"), ("b", "c", "other")])
    conquire.save(conquire.learn(target.without_constraints(), target.oracle()).model, "m.json")
    assert conquire.load("m.json").closure().relations("a", "c") == ("same",)


def constraint(**changes):
    return json.dumps(
        {
            "entities": ["a", "b"],
            "calculus": "allen",
            "constraints": [{"x": "a", "y": "b", "relations": ["p"]} | changes],
        }
    )


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}, *a{k}]\n" for k in range(30))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", constraint(relations=["near"]), "constraint 1: unknown allen relation 'near'"),
        ("a.json", constraint(y="z"), "constraint 1: unknown entity 'z'"),
        ("a.json", constraint(y="a"), "related to itself"),
        ("a.json", constraint(relation="p"), "constraints: item 1: relation: unknown key"),
        ("a.json", '{"entities": ["a", "a"]}', "duplicate name 'a'"),
        ("a.json", '{"entities": ["a\\u001b"]}', "printable"),
        ("a.json", '{"entities": [], "entities": []}', "given twice"),
        ("a.json", '{"version": 3}', "upgrade"),
        ("a.json", '{\n"entities": [', "line 2, column 14"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.yaml", "[" * 100_000, "line 1: n"),
        ("a.yaml", BOMB, "expand too far"),
        ("a.yaml", "entities: [a\nb: c", "line 2: not valid YAML"),
        ("a.txt", "a\nb\na", "line 3: duplicate name 'a', first on line 1"),
        ("a.txt", "", "holds no names"),
        ("a.csp", "2\n0 3 ( < )", "line 2: entities are numbered 0 to 2"),
        ("a.csp", "2\n0 1 <", "line 2: expected"),
        ("a.csp", "99999999", "1 to 10,000 entities"),
        ("a.target", "PrecedesXY 0 1\nPrecedeXY 0 2", "line 2: unknown allen relation 'PrecedeXY'"),
        ("a.target", "PrecedesXY 0", "line 1: expected"),
        ("a.doc", "", "unknown file type"),
        ("a.xlsx", "text", "not a readable spreadsheet"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_the_place_and_cause(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(InputError) as error:
        conquire.load(name)
    assert str(error.value).startswith(f"{name}: ") and message in str(error.value)
