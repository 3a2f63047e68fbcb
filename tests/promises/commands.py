"""What would break a script that was written against older commands."""

import math

import click


def described(command, name="athena"):
    """Each command's options by every spelling, and its arguments by their place."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    found = {
        name: {f"argument {place}": _takes(each) for place, each in enumerate(arguments, 1)}
        | {spelling: _takes(each) for each in options for spelling in (*each.opts, *each.secondary_opts)}
    }
    for word, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            found |= described(inner, f"{name} {word}")
    return found


def _takes(parameter):
    info = parameter.to_info_dict()
    kind = info["type"]
    return {
        "required": info["required"],
        "values": 0 if info.get("is_flag") else info["nargs"],
        "repeats": info["multiple"],
        "type": kind["param_type"].removesuffix("Range"),
        "default": info["default"] if isinstance(info["default"], str | int | float) else None,
    } | {key: kind[key] for key in ("choices", "min", "max") if kind.get(key) is not None}


def breaks(old, new):
    found = [f"{command}: is gone" for command in old.keys() - new.keys()]
    for command in old.keys() & new.keys():
        before, now = old[command], new[command]
        found += [f"{command}: {name} is gone" for name in before.keys() - now.keys()]
        for name, each in now.items():
            if each["required"] and not before.get(name, {}).get("required"):
                found.append(f"{command}: {name} is newly required")
            if name in before and _takes_less(before[name], each):
                found.append(f"{command}: {name} takes less than it did")
            if before.get(name, {}).get("default") not in (None, each["default"]):
                found.append(f"{command}: {name} has another default")
    return sorted(found)


def _takes_less(old, new):
    is_any_number = new["values"] == -1 and old["values"] != 0
    return (
        (old["values"] != new["values"] and not is_any_number)
        or old["repeats"] > new["repeats"]
        or new["type"] not in (old["type"], "String")
        or ("choices" in new and not set(old["choices"]) <= set(new["choices"]))
        or new.get("min", -math.inf) > old.get("min", -math.inf)
        or new.get("max", math.inf) < old.get("max", math.inf)
    )
