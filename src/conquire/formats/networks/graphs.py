"""Networks for graph tools: DOT and GraphML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conquire.qualitative.model import QualitativeModel


def dot(model: QualitativeModel) -> str:
    def label(text: str) -> str:
        return '[label="' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"]'

    lines = [f"n{k} {label(name)}" for k, name in enumerate(model.entities)]
    lines += [
        f"n{i} -> n{j} {label(' '.join(model.calculus.names(r)))}"
        for i, j, r in model.calculus.cells(model.plain_labels)
    ]
    return "digraph {\n  rankdir=LR\n  node [shape=box]\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def graphml(model: QualitativeModel) -> bytes:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for key, owner in (("label", "node"), ("relations", "edge")):
        SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": "string"})
    graph = SubElement(root, "graph", edgedefault="directed")
    for k, name in enumerate(model.entities):
        SubElement(SubElement(graph, "node", id=f"n{k}"), "data", key="label").text = name
    for i, j, label in model.calculus.cells(model.plain_labels):
        edge = SubElement(graph, "edge", source=f"n{i}", target=f"n{j}")
        SubElement(edge, "data", key="relations").text = " ".join(model.calculus.names(label))
    indent(root)
    return tostring(root, encoding="utf-8", xml_declaration=True)
