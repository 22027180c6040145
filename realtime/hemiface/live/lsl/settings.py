"""The configuration that Lab Streaming Layer is started with.

Left to itself, or given a file with any mistake in it, liblsl announces its streams to the whole
site. So the laboratory's file is read here, and is passed on only if it asks for more than this
machine.
"""

import configparser
import os
import re
from pathlib import Path
from typing import NamedTuple

from hemiface.errors import HemifaceError
from hemiface.files import read_small

Sections = dict[str, dict[str, str]]

_THIS_MACHINE: Sections = {
    "ports": {"IPv6": "disable"},
    "multicast": {
        "ResolveScope": "machine",
        "ListenAddress": "127.0.0.1",
        "Interfaces": "{127.0.0.1}",
        "MachineAddresses": "{}",  # the shared port is left to `QueryRelay`
    },
    "lab": {"KnownPeers": "{127.0.0.1}"},  # so markers are looked for at the streams' own ports
}
_PORT = r"[1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}"
# The settings that are checked, with the values that they may have.
_CHECKED = {
    ("multicast", "ResolveScope"): "machine|link|site|organization|global",
    ("ports", "IPv6"): "disabled?|allow(ed)?|forced?",
    ("log", "level"): "-[1-3]|[0-9]",
    ("ports", "MulticastPort"): _PORT,
    ("ports", "BasePort"): _PORT,
    ("ports", "PortRange"): _PORT,
    ("lab", "SessionID"): ".+",
}
# Without these, the laboratory's other programs on this machine would not find us.
_SHARED = list(_CHECKED)[3:]
_OTHER_MACHINES = (("lab", "KnownPeers"), ("multicast", "AddressesOverride"))
_LARGEST_BYTES = 1 << 16


class LslSettings(NamedTuple):
    content: str
    widened_by: Path | None  # the file that reaches beyond this machine, if one does
    shared_port: int  # where streams are asked for
    own_ports: range  # of which each stream takes one


def lsl_settings() -> LslSettings:
    path = _find()
    theirs = _read(path) if path else {}

    def value(section: str, key: str) -> str:
        return theirs.get(section, {}).get(key, "")

    spelt = {(s.lower(), k.lower()): (s, k) for s, k in (*_CHECKED, *_OTHER_MACHINES)}
    for typed in ((section, key) for section, values in theirs.items() for key in values):
        if (known := spelt.get((typed[0].lower(), typed[1].lower()), typed)) != typed:
            raise HemifaceError(
                f"In {path}, LSL would pass over [{typed[0]}] {typed[1]}: "
                f"write it as [{known[0]}] {known[1]}."
            )
    for (section, key), pattern in _CHECKED.items():
        if key in theirs.get(section, {}) and not re.fullmatch(pattern, value(section, key)):
            raise HemifaceError(f"In {path}, {key} cannot be {value(section, key)!r}: correct it.")
    hosts = {host for each in _OTHER_MACHINES for host in re.findall(r"[^\s,{}]+", value(*each))}
    scope = value("multicast", "ResolveScope")
    first = int(value("ports", "BasePort") or 16572)
    beyond = min(first + int(value("ports", "PortRange") or 32), 1 << 16)
    ports = int(value("ports", "MulticastPort") or 16571), range(first, beyond)
    if scope not in ("", "machine") or hosts - {"127.0.0.1", "localhost", "::1"}:
        theirs.setdefault("multicast", {}).setdefault("ResolveScope", "machine")
        return LslSettings(_written(theirs), path, *ports)
    ours = {section: dict(values) for section, values in _THIS_MACHINE.items()}
    for section, key in _SHARED:
        if value(section, key):
            ours.setdefault(section, {})[key] = value(section, key)
    return LslSettings(_written(ours), None, *ports)


def load_lsl() -> LslSettings:
    """Loads liblsl, and gives it its settings."""
    settings = lsl_settings()
    try:
        import pylsl

        pylsl.set_config_content(settings.content)
    except RuntimeError:  # there is none, or it cannot be loaded, or is too old to be configured
        raise HemifaceError(
            "--lsl needs liblsl 1.17.7 or later, which pylsl does not bring for this system: "
            "install it from github.com/sccn/liblsl, and name its file in PYLSL_LIB."
        ) from None
    return settings


def _find() -> Path | None:
    """Where liblsl looks, in its order."""
    if named := os.environ.get("LSLAPICFG"):
        return Path(named)
    places = ("lsl_api.cfg", "~/lsl_api/lsl_api.cfg", "/etc/lsl_api/lsl_api.cfg")
    paths = (Path(os.path.expanduser(each)) for each in places)  # noqa: PTH111 (Path's may raise)
    return next(filter(os.path.isfile, paths), None)


def _read(path: Path) -> Sections:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    content = read_small(path, _LARGEST_BYTES, "LSL's configuration")
    try:
        # An indented line would be taken for the rest of the one above.
        lines = content.decode("utf-8-sig").splitlines()
        parser.read_file((" ".join(line.split()) for line in lines), path.name)
    except UnicodeError:
        raise HemifaceError(f"{path} is not in UTF-8: save it again as that.") from None
    except configparser.Error as error:
        reason = " ".join(str(error).split())
        raise HemifaceError(f"{path} cannot be understood ({reason}): correct it.") from None
    return {section: dict(parser[section]) for section in parser.sections()}


def _written(sections: Sections) -> str:
    return "".join(
        f"[{section}]\n" + "".join(f"{key} = {value}\n" for key, value in values.items())
        for section, values in sections.items()
    )
