"""Platforms: hosts, links and routes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _command, _native
from ._command import StrPath
from .errors import InputError
from .inputs import Drawable, native_input

if TYPE_CHECKING:
    import networkx

Attributes = Mapping[str, object]
_HOST_KEYS = ("speed", "core")
_UNITS = {"speed": "f", "bandwidth": "Bps", "latency": "s"}
_LINK_KEYS = ("bandwidth", "latency", "sharing_policy")


class Platform(Drawable):
    """A platform, which is compiled once and can serve any number of runs."""

    def __init__(self, xml: str, name: str = "platform.xml") -> None:
        """Reads SimGrid's XML."""
        self.name = name
        self._compiled = _native.Platform((name, xml.encode()))

    @classmethod
    def load(cls, path: StrPath) -> Platform:
        """Loads SimGrid's XML, of any version."""
        platform = cls.__new__(cls)
        platform.name, platform._compiled = os.fspath(path), compiled(path)
        return platform

    @classmethod
    def generate(cls, kind: str, **options: object) -> Platform:
        """Takes the kinds and options of `gridloom generate`, as in `generate("cluster", hosts=16, seed=1)`."""
        return cls(_command.output_of("generate", kind, *_command.words(options)), f"{kind}.xml")

    @classmethod
    def build(
        cls,
        hosts: Mapping[str, str | float | Attributes],
        links: Mapping[str, Attributes] | None = None,
        routes: Iterable[tuple[str, str, Sequence[str]]] = (),
        routers: Iterable[str] = (),
        routing: str = "Floyd",
        name: str = "platform.xml",
    ) -> Platform:
        """One zone. A host is its speed or its attributes in XML, and a link its attributes. Routes go both ways."""
        from xml.etree import ElementTree

        def add(parent: ElementTree.Element, tag: str, attributes: Attributes) -> ElementTree.Element:
            return ElementTree.SubElement(parent, tag, {key: _spelled(key, value) for key, value in attributes.items()})

        root = ElementTree.Element("platform", version="4.1")
        zone = add(root, "zone", {"id": "world", "routing": routing})
        for host, given in hosts.items():
            add(zone, "host", {"id": host, **(given if isinstance(given, Mapping) else {"speed": given})})
        for router in routers:
            add(zone, "router", {"id": router})
        links = links or {}
        for link, attributes in links.items():
            add(zone, "link", {"id": link, **attributes})
        for source, destination, crossed in routes:
            route = add(zone, "route", {"src": source, "dst": destination})
            for link in crossed:
                is_split = str(links.get(link, {}).get("sharing_policy")).upper() == "SPLITDUPLEX"
                add(route, "link_ctn", {"id": link, **({"direction": "UP"} if is_split else {})})
        ElementTree.indent(root)
        return cls(ElementTree.tostring(root, "unicode"), name)

    @classmethod
    def from_networkx(cls, graph: networkx.Graph[Any], name: str = "platform.xml") -> Platform:
        """Nodes with a `speed` are hosts, other nodes routers, and edges links. Routes take the fewest links."""
        if graph.is_directed() or graph.is_multigraph():
            raise InputError("a platform is made of an undirected graph without parallel edges")
        if inner := [node for node, data in graph.nodes(data=True) if data.get("links")]:
            raise InputError(f"the node `{inner[0]}` holds links, such as a backbone; only edges can become links")
        hosts = {str(node): _pick(data, _HOST_KEYS) for node, data in graph.nodes(data=True) if "speed" in data}
        links: dict[str, Attributes] = {}
        routes: list[tuple[str, str, list[str]]] = []
        for one, other, data in graph.edges(data=True):
            link, attributes = str(data.get("id", f"link-{len(routes)}")), _pick(data, _LINK_KEYS)
            if links.setdefault(link, attributes) != attributes:
                raise InputError(f"two edges have the id `{link}`, but different attributes")
            routes.append((str(one), str(other), [link]))
        routers = [str(node) for node, data in graph.nodes(data=True) if "speed" not in data]
        return cls.build(hosts, links, routes, routers, name=name)

    def to_networkx(self) -> networkx.Graph[Any]:
        """The wiring that `gridloom show` draws, without routes or profiles. Parallel links make it a MultiGraph."""
        import networkx

        vertices, cables = json.loads(self._compiled.wiring())
        names = [vertex.pop("id", f"switch {index}") for index, vertex in enumerate(vertices)]
        # The two halves of a split-duplex link are one edge.
        edges = {(*sorted(ends), link and link["id"]): link or {} for ends, link in cables}
        has_parallels = len({key[:2] for key in edges}) < len(edges)
        graph: networkx.Graph[Any] = networkx.MultiGraph() if has_parallels else networkx.Graph()
        graph.add_nodes_from(zip(names, vertices, strict=True))
        graph.add_edges_from((names[one], names[other], link) for (one, other, _), link in edges.items())
        return graph

    @property
    def hosts(self) -> list[str]:
        """The names of the hosts, as declared."""
        return self._compiled.hosts()

    def to_text(self) -> str:
        """XML of version 4.1 that holds its profiles too."""
        return self._compiled.xml(None)[0]

    def save(self, path: StrPath) -> None:
        """Writes XML of version 4.1. Profiles that were files are written beside it."""
        path = Path(path)
        text, profiles = self._compiled.xml(path.stem)
        for name, content in [*profiles, (path.name, text)]:
            _native.write_file(path.with_name(name), content)

    def __reduce__(self) -> tuple[type[Platform], tuple[str, str]]:
        return type(self), (self.to_text(), self.name)

    def __repr__(self) -> str:
        return f"<gridloom.Platform {os.path.basename(self.name)}>"


def _spelled(key: str, value: object) -> str:
    """A number gets its unit, since XML without one draws a warning."""
    return value if isinstance(value, str) else f"{value}{_UNITS.get(key, '')}"


def _pick(data: Attributes, keys: Sequence[str]) -> Attributes:
    return {key: data[key] for key in keys if key in data}


def compiled(platform: StrPath | Platform) -> _native.Platform:
    return platform._compiled if isinstance(platform, Platform) else _native.Platform(native_input(platform))
