"""Telling hosts on the internet from those on the operator's own network."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_LOCAL_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home", ".home.arpa")
_NAT64 = ip_network("64:ff9b::/96")
# A proxy in TUN mode answers every lookup from these, and takes the connection on to the name's real host.
_FAKE = (ip_network("198.18.0.0/15"), ip_network("2001:2::/48"), ip_network("fdfe:dcba:9876::/64"))
_FAKE_OR_REAL = ip_network("fc00::/18")  # sing-box's, but some private networks are numbered from it too


def address_in(host: str) -> IPv4Address | IPv6Address | None:
    """None for a name."""
    try:
        return ip_address(host.partition("%")[0])
    except ValueError:
        return None


def is_local(host: str) -> bool:
    """By its spelling alone: a private address, or a name that means something only on this network."""
    if address := address_in(host):
        return not _is_public(address)
    name = host.lower().rstrip(".")
    rest, _, ending = name.rpartition(".")
    # No domain starts with a digit. Resolvers read 127.1 and 0x7f.0.0.0x1 as addresses.
    return not rest or not ending[:1].isalpha() or name.endswith(_LOCAL_ENDINGS)


def fetchable(answers: Sequence[str]) -> list[str]:
    """Of the addresses that a name resolved to, those to connect to. There are none if it leads to a private one."""
    addresses = {each: ip_address(each.partition("%")[0]) for each in answers}
    fake = [each for each, address in addresses.items() if any(address in network for network in _FAKE)]
    rest = [address for each, address in addresses.items() if each not in fake]
    if all(map(_is_public, rest)):
        return list(answers)
    return fake if all(address in _FAKE_OR_REAL for address in rest) else []


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):  # these carry an IPv4 address inside
        inner = (
            IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        )
        address = inner or address
    return address.is_global and not address.is_multicast
