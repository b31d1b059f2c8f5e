"""Which network addresses a page may be downloaded from."""

import socket
from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from utils.errors import ReadError

Address = IPv4Address | IPv6Address
AddressRule = Callable[[Address], bool]

_NAT64 = IPv6Network("64:ff9b::/96")


def is_public(address: Address) -> bool:
    """Whether an address belongs to the open internet, not to this machine or its network."""
    if isinstance(address, IPv6Address):
        carried = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            carried = IPv4Address(address.packed[-4:])
        if carried is not None:
            return is_public(carried)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def resolve(host: str, rule: AddressRule) -> list[Address]:
    """The addresses of a host. Raises ReadError if it has none, or if the rule refuses any."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise ReadError(f"The name {host} could not be looked up.") from error
    addresses = list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
    for address in addresses:
        if not rule(address):
            what = "is" if host == str(address) else f"leads to {address},"
            raise ReadError(
                f"{host} {what} a private address. Set search.allow_private_hosts to read it."
            )
    return addresses
