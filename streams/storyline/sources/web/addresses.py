"""Decides which IP addresses and ports a link in a post may be fetched from."""

from ipaddress import IPv4Address, ip_address, ip_network

_PORTS = (80, 443)
_GLOBAL_UNICAST = ip_network("2000::/3")  # which leaves out mapped IPv4, NAT64, and everything local
_SPECIAL = [  # protocol assignments, and tunnels, which can wrap any IPv4 address
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
] + [ip_network("168.63.129.16")]  # a public address that Azure uses for the host itself


def is_public(address: str, port: int) -> bool:
    """Whether this is a public IP address with a web port. False for a host name."""
    try:
        ip = ip_address(address)
    except ValueError:
        return False
    if not isinstance(ip, IPv4Address) and (ip.scope_id or ip not in _GLOBAL_UNICAST):
        return False
    return (
        port in _PORTS and ip.is_global and not ip.is_multicast and not any(ip in each for each in _SPECIAL)
    )
