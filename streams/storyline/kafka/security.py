"""Turns the broker, TLS and SASL settings into configuration for confluent-kafka and for Faust."""

import re
import ssl
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from storyline.errors import StorylineError
from storyline.settings import Settings

if TYPE_CHECKING:
    from faust.types.auth import CredentialsT

_USUAL_PORT = 9092
_ADDRESS = re.compile(
    r"(?:(?P<protocol>(?:SASL_)?(?:PLAINTEXT|SSL))://)?(?P<host>[\w.-]+|\[[\da-f:.]+\])(?::(?P<port>\d{1,5}))?/?",
    re.ASCII | re.IGNORECASE,
)
_EXPLANATIONS = {  # by a phrase of librdkafka's, whose messages name its own settings and OpenSSL's codes
    "Authentication failed": "it refused the login. Check sasl_username, sasl_password and sasl_mechanism",
    "certificate verify failed": "its certificate is not trusted, or is for another host. Check tls_ca",
    "SSL alert number": "it refused this client's TLS. It may want a tls_cert that it trusts",
    "ssl.ca.location failed": "tls_ca is not a PEM file of certificates",
    "ssl.certificate.location failed": "tls_cert is not a PEM file of certificates",
    "ssl.key.location failed": "tls_key is not the unencrypted PEM key of tls_cert",
    **dict.fromkeys(  # librdkafka words the same hang-up in either way
        ("PLAINTEXT broker listener", "SSL connection closed by peer"),
        "that port hangs up on TLS. Check the port, and security_protocol",
    ),
    "Broker transport failure": "it hangs up, or doesn't answer. That port may want TLS or SASL",
}


class Security(Struct, frozen=True):
    """The TLS and SASL settings of a Kafka connection."""

    protocol: str = "PLAINTEXT"
    ca: str | None = None
    cert: str | None = None
    key: str | None = None
    mechanism: str | None = None
    username: str | None = None
    password: str | None = None

    def __repr__(self) -> str:
        return f"Security({self.protocol})"

    def for_confluent(self) -> dict[str, str]:
        """Returns these settings as confluent-kafka's configuration."""
        config = {
            "security.protocol": self.protocol,
            "ssl.ca.location": self.ca,
            "ssl.certificate.location": self.cert,
            "ssl.key.location": self.key,
            "sasl.mechanism": self.mechanism,
            "sasl.username": self.username,
            "sasl.password": self.password,
        }
        return {name: value for name, value in config.items() if value}

    def for_faust(self) -> "CredentialsT | None":
        """Returns these settings as Faust's credentials, or None for plain text."""
        from faust import auth

        context = None
        if self.protocol.endswith("SSL"):
            context = ssl.create_default_context(cafile=self.ca)
            # From Python 3.13 on, this would refuse authorities that librdkafka and Java accept.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            if self.cert:
                context.load_cert_chain(self.cert, self.key)
        if self.username:
            return auth.SASLCredentials(
                username=self.username, password=self.password, ssl_context=context, mechanism=self.mechanism
            )
        return auth.SSLCredentials(context) if context else None


def parse_connection(settings: Settings) -> tuple[str, Security]:
    """Returns the brokers as `HOST:PORT,HOST:PORT`, which every client reads alike, and their security."""
    addresses = []
    protocols: set[str] = {settings.security_protocol or ""}
    for text in (settings.brokers or "").replace(",", " ").split() or [""]:
        found = _ADDRESS.fullmatch(text)
        if not found or not 0 < (port := int(found["port"] or _USUAL_PORT)) < 65_536:
            raise StorylineError("Write the brokers like kafka-1:9092,kafka-2:9092 or SASL_SSL://kafka:9093.")
        addresses.append(f"{found['host']}:{port}")
        protocols.add((found["protocol"] or "").upper())
    if len(named := sorted(protocols - {""})) > 1:
        raise StorylineError(
            f"brokers and security_protocol must name one protocol, not {' and '.join(named)}."
        )
    return ",".join(addresses), _load_security(settings, named[0] if named else None)


def _load_security(settings: Settings, protocol: str | None) -> Security:
    """Checks the TLS and SASL settings. A password goes over TLS unless `protocol` says otherwise."""
    files = (settings.tls_ca, settings.tls_cert, settings.tls_key)
    username, password = settings.sasl_username, settings.sasl_password
    protocol = protocol or ("SASL_SSL" if username else "SSL" if any(files) else "PLAINTEXT")
    if not bool(username) == bool(password) == protocol.startswith("SASL"):
        raise StorylineError(
            "SASL needs sasl_username and sasl_password, and a security_protocol that starts with SASL."
        )
    if any(files) and not protocol.endswith("SSL"):
        raise StorylineError(f"The security_protocol {protocol} has no TLS, so it takes no tls_ files.")
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise StorylineError("tls_cert and tls_key go together.")
    ca, cert, key = (str(Path(file).expanduser().resolve(strict=True)) if file else None for file in files)
    return Security(
        protocol, ca, cert, key, settings.sasl_mechanism if username else None, username, password
    )


def explain_failure(reason: str) -> str:
    """Rewords librdkafka's connection error in terms of the settings that may be its cause."""
    return next((words for phrase, words in _EXPLANATIONS.items() if phrase in reason), reason)
