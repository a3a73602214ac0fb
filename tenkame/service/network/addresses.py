"""This PC's own names and addresses. They are looked up each time, since DHCP can change them."""

import re
import socket
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import psutil

Address = IPv4Address | IPv6Address
Subnet = IPv4Network | IPv6Network
Host = str | Address

_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"


def parse_host(text: str) -> Host:
    """An IP address, or else a DNS name in lower case. Raises ValueError if it is neither."""
    try:
        return ip_address(text.partition("%")[0])
    except ValueError:
        name = text.lower().removesuffix(".")
        well_formed = len(name) <= 253 and re.fullmatch(rf"{_LABEL}(\.{_LABEL})*", name)
        if not well_formed or name.rpartition(".")[2].isdigit():
            raise ValueError(f"{text!r} is not a name or an address") from None
        return name


def own_names() -> list[str]:
    try:
        name = parse_host(socket.gethostname())
    except ValueError:
        return ["localhost"]
    if not isinstance(name, str) or name == "localhost":
        return ["localhost"]
    # A bare host name is left out if it could be a top-level domain: an authority for "shop" could
    # sign for every site under .shop.
    could_be_top_level = name.isalpha() or name.startswith("xn--")
    names = ["localhost", f"{name.partition('.')[0]}.local"]
    return names if could_be_top_level or name in names else [*names, name]


def own_subnets() -> dict[Address, Subnet]:
    """Each of this PC's addresses, with the subnet within which a router may change it.

    The addresses next to a public IPv4 address belong to strangers, so its subnet is that one
    address.
    """
    subnets: dict[Address, Subnet] = {}
    for interface in psutil.net_if_addrs().values():
        for found in interface:
            if found.family in (socket.AF_INET, socket.AF_INET6):
                address = ip_address(found.address.partition("%")[0])
                alone = not found.netmask or (address.version == 4 and address.is_global)
                bits = address.max_prefixlen if alone else _bits(str(found.netmask))
                subnets[address] = ip_network((address, bits), strict=False)
    return subnets


def _bits(netmask: str) -> int:
    return int(ip_address(netmask)).bit_count()


def reachable_at(listening_on: Address) -> list[Address]:
    """Where a listener on that address can be reached, with loopback last."""
    if not listening_on.is_unspecified:
        return [listening_on]
    # A browser cannot open an IPv6 link-local address.
    usable = (
        address
        for address in own_subnets()
        if address.version == listening_on.version
        and not (address.version == 6 and address.is_link_local)
    )
    return sorted(usable, key=lambda address: address.is_loopback)
