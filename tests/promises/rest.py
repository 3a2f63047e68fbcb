"""What would break a program that was written against an older OpenAPI schema."""

import re

_LOWER, _UPPER = ("minimum", "minLength", "minItems"), ("maximum", "maxLength", "maxItems")
_ABSENT = object()


def breaks(old, new):
    """One line for each change that an old caller could notice."""
    before, now = _operations(old), _operations(new)
    found = [f"{route}: is gone" for route in before.keys() - now.keys()]
    for route in before.keys() & now.keys():
        found += [f"{route}: {each}" for each in _in_operation(before[route], now[route])]
    return sorted(found)


def _operations(document):
    """By method and path. A caller never sees the names of a path's parameters, so they go by their place."""
    found = {}
    for path, methods in document["paths"].items():
        places = re.findall(r"{(\w+)}", path)
        for method, operation in _inlined(methods, document).items():
            parameters = {
                f"{each['in']} {places.index(each['name']) + 1 if each['in'] == 'path' else each['name']}": each
                for each in operation.get("parameters", [])
            }
            found[f"{method.upper()} {re.sub(r'{[^}]+}', '{}', path)}"] = operation | {"parameters": parameters}
    return found


def _inlined(value, document):
    if isinstance(value, list):
        return [_inlined(each, document) for each in value]
    if not isinstance(value, dict):
        return value
    if "$ref" in value:
        *_, kind, name = value["$ref"].split("/")
        return _inlined(document["components"][kind][name], document)
    inlined = {key: _inlined(each, document) for key, each in value.items()}
    if len(inlined.get("allOf", [])) == 1:  # how a reference is given a description, or made nullable
        return inlined.pop("allOf")[0] | inlined
    return inlined


def _in_operation(old, new):
    if _ways_in(old) - _ways_in(new) and () not in _ways_in(new):
        yield "needs other credentials"
    for name, before in old["parameters"].items():
        if name in new["parameters"]:
            yield from _in_schema(before["schema"], new["parameters"][name]["schema"], name, is_input=True)
        else:
            yield f"{name} is gone"
    for name, now in new["parameters"].items():
        if now.get("required") and not old["parameters"].get(name, {}).get("required"):
            yield f"{name} is newly required"
    before, now = old.get("requestBody", {}), new.get("requestBody", {})
    if now.get("required") and not before.get("required"):
        yield "body is newly required"
    yield from _in_content(before, now, "body", is_input=True)
    for status, before in old["responses"].items():
        if status in new["responses"]:
            yield from _in_content(before, new["responses"][status], f"answer {status}", is_input=False)
        else:
            yield f"answer {status} is gone"


def _ways_in(operation):
    return {tuple(each) for each in operation.get("security") or [{}]}


def _in_content(old, new, where, *, is_input):
    for media_type, before in old.get("content", {}).items():
        if now := new.get("content", {}).get(media_type):
            yield from _in_schema(before["schema"], now["schema"], where, is_input=is_input)
        else:
            yield f"{where} as {media_type} is gone"


def _in_schema(old, new, where, *, is_input):
    """Input may only widen, and an answer may only narrow. Both may gain fields, and values of an enum."""
    narrow, wide = (old, new) if is_input else (new, old)
    if "oneOf" in old or "oneOf" in new:
        for each in narrow.get("oneOf", [narrow]):
            pairs = [(each, other) if is_input else (other, each) for other in wide.get("oneOf", [wide])]
            if all(any(_in_schema(*pair, where, is_input=is_input)) for pair in pairs):
                yield f"{where} has other alternatives"
        return
    if "type" in wide and (narrow.get("type"), wide["type"]) not in {(wide["type"],) * 2, ("integer", "number")}:
        yield f"{where} was {old.get('type', 'anything')} and is {new.get('type', 'anything')}"
        return
    if "type" in wide and narrow.get("nullable") and not wide.get("nullable"):
        yield f"{where} {'may no longer' if is_input else 'may now'} be null"
    if wide.get("type") == "string" and wide.get("format", narrow.get("format")) != narrow.get("format"):
        yield f"{where} has another format"
    if is_input:
        yield from _in_bounds(old, new, where)
    for name, before in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from _in_schema(before, new["properties"][name], f"{where}.{name}", is_input=is_input)
        else:
            yield f"{where}.{name} is gone"
    for name in set(wide.get("required", [])) - set(narrow.get("required", [])):
        if name in new.get("properties", {}):
            yield f"{where}.{name} {'is newly required' if is_input else 'may now be missing'}"
    for part in ("items", "additionalProperties"):
        if isinstance(old.get(part), dict) and isinstance(new.get(part), dict):
            yield from _in_schema(old[part], new[part], f"{where}[]", is_input=is_input)


def _in_bounds(old, new, where):
    if "enum" in new and ("enum" not in old or any(each not in new["enum"] for each in old["enum"])):
        yield f"{where} takes fewer values"
    for bound in (*_LOWER, *_UPPER):
        is_tighter = bound in new and (
            bound not in old or (new[bound] > old[bound] if bound in _LOWER else new[bound] < old[bound])
        )
        if is_tighter:
            yield f"{where} has a tighter {bound}"
    if new.get("pattern", old.get("pattern")) != old.get("pattern"):
        yield f"{where} has another pattern"
    if old.get("default", _ABSENT) not in (_ABSENT, new.get("default", _ABSENT)):
        yield f"{where} has another default"
