"""Watching, without interfering, where a command and all its children connect to."""

import ipaddress
import re
import shutil

import pytest

needs_strace = pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")


def traced(trace):
    """Put before a command. It sees native libraries too, which Python's audit hooks do not."""
    if not shutil.which("strace"):
        return []
    return [
        "strace",
        "-D",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-s0",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg,execve",
        "-o",
        trace,
    ]


def outside_contacts(trace):
    """Addresses beyond this machine, and name look-ups, which a resolver on loopback would pass on."""
    text = trace.read_text()
    assert text.count("execve(") > 1, "the tracer did not follow the command's children"
    contacts = re.findall(r'sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', text)
    return {(host, port) for port, host in contacts if port == "53" or not is_local(host)}


def is_local(host):
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
