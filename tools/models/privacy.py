"""The privacy gate: which models are hosted, what they may see, and the mode a question needs."""

import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Literal
from urllib.parse import urlsplit

from tools.models.messages import Message
from tools.records.private import Detail
from tools.records.source import Origin
from utils.errors import Withheld

Mode = Literal["local_only", "hybrid", "cloud_allowed"]

# Listed, since `is_private` leaves out Tailscale and takes in ranges that tunnels lead out from.
OWN_NETWORKS = tuple(
    ip_network(block)
    for blocks in (
        ("127.0.0.0/8", "::1/128", "0.0.0.0/32", "::/128"),  # this machine
        ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),  # private
        ("169.254.0.0/16", "fe80::/10"),  # link-local
        ("100.64.0.0/10",),  # carrier-grade NAT, which Tailscale uses
    )
    for block in blocks
)
IN_OLLAMAS_CLOUD = "it runs in Ollama's cloud"


def allows(is_hosted: bool, mode: Mode, origin: Origin) -> bool:
    """Whether a model may see text of this origin."""
    return not is_hosted or mode == "cloud_allowed" or (mode == "hybrid" and origin == "public")


def admit(name: str, hosted_because: str, mode: Mode, messages: Sequence[Message] = ()) -> None:
    """Raise Withheld unless this may be sent. `hosted_because` is empty for a local model.

    Without messages, it tells whether the model's server may be contacted at all.
    """
    is_hosted = bool(hosted_because)
    if not allows(is_hosted, mode, "public"):
        raise Withheld(
            f"{name} is not used: {hosted_because}, and privacy_mode is local_only. Choose a "
            "model on your own network, or set privacy_mode to hybrid (it never sees your files) "
            "or cloud_allowed."
        )
    if not all(allows(is_hosted, mode, message.origin) for message in messages):
        raise Withheld(
            f"{name} is hosted, and privacy_mode is hybrid, so text from your files was not sent "
            "to it. Choose a local model, or set privacy_mode to cloud_allowed."
        )


def is_own_address(text: str) -> bool:
    """Whether an IP address belongs to this machine or the user's network."""
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return any(address in network for network in OWN_NETWORKS)


def why_outside(url: str) -> str:
    """Why a server does not count as being on the user's network. Empty if it does."""
    host = urlsplit(url).hostname or ""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return f"the name {host} could not be looked up, so it is not known to be on your network"
    if all(is_own_address(str(entry[4][0])) for entry in found):
        return ""
    return f"{host} is outside your own network"


def why_cloud(name: str) -> str:
    """Why a model is hosted, if its tag is one that Ollama forwards to its cloud. Else empty."""
    return IN_OLLAMAS_CLOUD if re.search(r":(.*-)?cloud$", name.strip(), re.IGNORECASE) else ""


@dataclass(frozen=True)
class Advice:
    """The least strict mode that suits a question. `reason` repeats none of its words."""

    mode: Mode
    reason: str


_KIN = (
    "wife|husband|partner|(?:girl|boy)friend|son|daughter|child|kid|baby|mother|father|mom|mum|dad"
    "|sister|brother|grand(?:mother|father|ma|pa)|friend|boss|colleague|landlord|tenant|ex"
)
_PRIVATE_SIGNS = {
    "seems to describe a patient": (
        r"\b(?:my|our|this) patients?\b|\b\d{1,3}[- ]?(?:y/?o|(?:year|month)[- ]old)"
        r" (?:\w+ )?(?:man|woman|male|female|boy|girl|child|infant|patient|with)\b"
    ),
    "seems to hold confidential matter": (
        r"\b(?:confidential|privileged)(?: ?:| (?:memo|draft|document|report|plan)\b)"
        r"|\b(?:(?:this|it) is|strictly) confidential\b|\bunder (?:an )?(?:nda|embargo)\b"
        r"|\binternal (?:use )?only\b|\bdo not (?:share|distribute)\b|\bunannounced\b"
        r"|\b(?:my|our) (?:\w+ )?(?:client|customer|compan(?:y|ie)|employe[er]|firm|startup"
        r"|acquisition|merger|roadmap|revenue|invention|contract|manuscript)s?\b"
    ),
    "seems to hold personal details": (
        rf"\b(?:my|our) (?:[\w-]+ )?(?:{_KIN}|salary|income|debt|mortgage|tax|divorce|lawsuit|visa"
        r"|diagnosis|symptom|medication|doctor|therapist|pregnancy|biopsy|blood)(?:e?s)?\b"
        r"|\bI(?: was| am|['’]m| have been|['’]ve been| got)"
        r" (?:diagnosed|pregnant|prescribed|arrested|sued|fired|depressed)\b"
    ),
}
_ONESELF = r"\b(?:(?:should|can|do|am) I|I(?:['’]m| am| have| had| take| feel)|my)\b"
_GUARDED_FIELDS = {"medical": "health", "regulatory": "legal", "competitive": "business"}


def recommend(question: str, details: Sequence[Detail], *, uses_files: bool, field: str) -> Advice:
    """The mode that suits a question, by its details and English cues. `field` is its profile."""
    if any(detail.kind == "secret" for detail in details):
        return _keep_local("seems to hold a password or key")
    if details:
        return _keep_local("seems to identify a person, an account or a machine")
    for finding, sign in _PRIVATE_SIGNS.items():
        if re.search(sign, question, re.IGNORECASE):
            return _keep_local(finding)
    matter = _GUARDED_FIELDS.get(field)
    if matter and re.search(_ONESELF, question, re.IGNORECASE):
        return _keep_local(f"seems to be about your own {matter} matters")
    if uses_files:
        return Advice("hybrid", "Your own files are in use, and a hosted model need not see them.")
    return Advice("cloud_allowed", "No file is in use, and the question shows no private detail.")


def _keep_local(finding: str) -> Advice:
    return Advice("local_only", f"The question {finding}, which a hosted model would see.")
