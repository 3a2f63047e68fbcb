"""Tools as the strictest providers take them. One name or schema that they dislike fails the whole request.

What a schema loses here is still checked when the tool is called.
"""

import hashlib
import re
from typing import Any

from athena.core.text import quoted

Schema = dict[str, Any]

MOST_REFERENCES = 40  # written out in one tool; each can double its size
DEEPEST = 12
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{2,63}")
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
# Not every provider takes these as keywords, so the model reads them in the description.
_HINTS = ("enum", "default", "format", "pattern", "minimum", "maximum", "maxLength", "minItems", "maxItems")


def wire_name(name: str) -> str:
    if _NAME.fullmatch(name):
        return name
    return f"t_{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:55]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def wire_tool(tool: dict[str, Any]) -> dict[str, Any]:
    function = tool["function"]
    return tool | {"function": function | {"name": wire_name(function["name"]), "parameters": parameters_of(tool)}}


def parameters_of(tool: dict[str, Any]) -> Schema:
    """An object with no references and no choice at its root, in which everything has one type."""
    root = tool["function"].get("parameters") or {}
    plain = _Flattening(root).plain(root | {"type": "object"}, ())
    return _one_object([each for each in plain.get("anyOf", [plain]) if each["type"] == "object"])


class _Flattening:
    def __init__(self, root: Schema) -> None:
        self.root = root
        self.references_left = MOST_REFERENCES

    def plain(self, given: Any, path: tuple[str, ...]) -> Schema:
        """`path` has an entry for each level above, and among them the references that are being written out."""
        schema = dict(given) if isinstance(given, dict) else {}
        if len(path) > DEEPEST:
            return {"type": "object"}
        if isinstance(reference := schema.pop("$ref", None), str):
            return self.plain(_both(self._target(reference, path), schema), (*path, reference))
        if parts := _listed(schema.pop("allOf", None)):
            for part in parts:
                schema = _both(self.plain(_both({"type": schema.get("type")}, part), (*path, "")), schema)
            return self.plain(schema, (*path, ""))
        choices = _listed(schema.pop("anyOf", None)) + _listed(schema.pop("oneOf", None))
        if isinstance(kinds := schema.get("type"), list):
            del schema["type"]
            choices = choices or [{"type": kind} for kind in kinds]
        if choices := [each for each in choices if each.get("type") != "null"]:
            return _either([self.plain(_both(schema, each), (*path, "")) for each in choices])
        return self._typed(schema, (*path, ""))

    def _target(self, reference: str, path: tuple[str, ...]) -> Schema:
        target: Any = self.root if reference.startswith("#") else None
        for step in reference.split("/")[1:]:
            steps = dict(enumerate(target)) if isinstance(target, list) else target if isinstance(target, dict) else {}
            target = {str(key): value for key, value in steps.items()}.get(step.replace("~1", "/").replace("~0", "~"))
        self.references_left -= 1
        if not isinstance(target, dict):
            return {}
        return {"type": "object"} if reference in path or self.references_left < 0 else target

    def _typed(self, schema: Schema, path: tuple[str, ...]) -> Schema:
        if "const" in schema:
            schema["enum"] = [schema["const"]]
        plain: Schema = {"type": _type_of(schema)}
        if plain["type"] == "string" and isinstance(schema.get("enum"), list):
            plain["enum"] = [each for each in schema.pop("enum") if each and isinstance(each, str)]
        hints = [f"({name}: {quoted(schema[name])})" for name in _HINTS if schema.get(name) is not None]
        plain["description"] = " ".join([str(schema.get("description") or ""), *hints]).strip()
        if plain["type"] == "array":
            items = schema.get("items") or schema.get("prefixItems")
            plain["items"] = self.plain({"anyOf": items} if isinstance(items, list) else items, path)
        if plain["type"] == "object":
            plain["properties"] = {name: self.plain(each, path) for name, each in _properties(schema).items()}
            plain["required"] = [name for name in plain["properties"] if name in _required(schema)]
        return {name: value for name, value in plain.items() if value}


def _type_of(schema: Schema) -> str:
    if schema.get("type") in _TYPES.values():
        return str(schema["type"])
    if "properties" in schema or "items" in schema:
        return "object" if "properties" in schema else "array"
    examples = schema["enum"] if isinstance(schema.get("enum"), list) and schema["enum"] else [schema.get("default")]
    return _TYPES.get(type(examples[0]), "string")


def _both(first: Schema, second: Schema) -> Schema:
    """Where they disagree the second wins."""
    both = first | second
    if "properties" in both:
        ours, theirs = _properties(first), _properties(second)
        both["properties"] = {name: ours.get(name, {}) | theirs.get(name, {}) for name in ours | theirs}
    return both | {"required": _required(first) + _required(second)}


def _either(choices: list[Schema]) -> Schema:
    """Gemini and Moonshot take `anyOf` only with nothing beside it."""
    flat: list[Schema] = [inner for each in choices for inner in each.get("anyOf", [each])]
    flat = [each for index, each in enumerate(flat) if each not in flat[:index]]
    if len(flat) > 1 and all(each["type"] == "string" and "enum" in each for each in flat):
        return flat[0] | {"enum": list(dict.fromkeys(value for each in flat for value in each["enum"]))}
    return flat[0] if len(flat) == 1 else {"anyOf": flat}


def _one_object(choices: list[Schema]) -> Schema:
    """It takes whatever any of them takes, and requires what all of them require."""
    names = dict.fromkeys(name for each in choices for name in _properties(each))
    properties = {
        name: _either([each["properties"][name] for each in choices if name in _properties(each)]) for name in names
    }
    required = [name for name in names if all(name in _required(each) for each in choices)]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _listed(value: Any) -> list[Schema]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _properties(schema: Schema) -> dict[str, Schema]:
    given = schema.get("properties")
    pairs = given.items() if isinstance(given, dict) else ()
    return {name: each if isinstance(each, dict) else {} for name, each in pairs}


def _required(schema: Schema) -> list[Any]:
    return schema["required"] if isinstance(schema.get("required"), list) else []
