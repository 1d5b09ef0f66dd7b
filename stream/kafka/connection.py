"""What every client is made with, and what a client's errors mean to the user."""

import asyncio
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from aiokafka import errors
from aiokafka.conn import create_conn, get_ip_port_afi
from aiokafka.helpers import create_ssl_context
from aiokafka.protocol.metadata import MetadataRequest

from newsieve.schemas.errors import SettingsError, UnavailableError
from newsieve.stream.kafka.settings import KafkaSettings, Security

REQUEST_TIMEOUT_MS = 15_000
_PROBE_TIMEOUT_S = 10
_SIGN_IN_ERRORS = (
    errors.AuthenticationFailedError,
    errors.IllegalSaslStateError,
    errors.SaslAuthenticationFailed,
)


def client_options(settings: KafkaSettings) -> dict[str, Any]:
    """Arguments that aiokafka's producer, consumer and admin client share."""
    return {
        "bootstrap_servers": settings.addresses,
        "client_id": "newsieve",
        "request_timeout_ms": REQUEST_TIMEOUT_MS,
        **_security_options(settings.security),
    }


def consumer_options(settings: KafkaSettings) -> dict[str, Any]:
    return {
        **client_options(settings),
        "enable_auto_commit": False,
        "isolation_level": "read_committed",
        # Prefetching is bounded in bytes. The broker still sends one larger message whole.
        "fetch_max_bytes": 4 * 2**20,
        "max_partition_fetch_bytes": 2**19,
        # A partition with a backlog may have to sit out one such wait for the quiet ones.
        "fetch_max_wait_ms": settings.fetch_wait_ms,
        # The partitions of a killed process are idle for this long.
        "session_timeout_ms": 6_000,
        "heartbeat_interval_ms": 1_000,
        "rebalance_timeout_ms": 60_000,
    }


@contextmanager
def kafka_errors(settings: KafkaSettings) -> Iterator[None]:
    """Sort aiokafka's errors into those that waiting can cure and those that it cannot."""
    try:
        yield
    except (errors.KafkaError, TimeoutError) as error:
        passing = (TimeoutError, errors.KafkaTimeoutError, errors.KafkaUnavailableError)
        if isinstance(error, passing) or error.retriable:
            raise UnavailableError(
                f"Kafka at {settings.broker} does not answer ({type(error).__name__})."
            ) from error
        raise SettingsError(f"Kafka at {settings.broker} refused a request: {error}") from error


async def check_connection(settings: KafkaSettings) -> None:
    """Raise the reason why no broker can be used. aiokafka's clients only log it."""
    causes = []
    for address in settings.addresses:
        try:
            await _greet(address, settings.security)
        except errors.UnsupportedSaslMechanismError as error:
            raise SettingsError(
                f"Kafka at {address} does not offer {settings.security.sasl_mechanism}. "
                "Choose another --sasl-mechanism."
            ) from error
        except _SIGN_IN_ERRORS as error:
            raise SettingsError(
                f"Kafka at {address} refused to sign in {settings.security.sasl_username}. "
                "Check --sasl-username, NEWSIEVE_SASL_PASSWORD and --sasl-mechanism."
            ) from error
        except ssl.SSLCertVerificationError as error:
            raise SettingsError(
                f"The certificate of Kafka at {address} is not trusted: {error.verify_message}. "
                "Check --broker, and name its authority with --tls-ca."
            ) from error
        except (errors.KafkaError, ssl.SSLError, ConnectionResetError):
            causes.append(f"{address} (it hung up: do the TLS and SASL settings match its own?)")
        except TimeoutError:
            causes.append(f"{address} (no answer in {_PROBE_TIMEOUT_S} s)")
        except OSError as error:
            # asyncio's own words are "Connect call failed", whatever the cause.
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
            causes.append(f"{address} ({cause})")
        else:
            return
    raise UnavailableError(
        f"Cannot reach Kafka at {', '.join(causes)}. Check --broker, or run `make kafka`."
    )


async def _greet(address: str, security: Security) -> None:
    host, port, _ = get_ip_port_afi(address)
    async with asyncio.timeout(_PROBE_TIMEOUT_S):
        connection = await create_conn(host, port, **_security_options(security))
        try:
            await connection.send(MetadataRequest([]))
        finally:
            connection.close()


def _security_options(security: Security) -> dict[str, Any]:
    transport = "SSL" if security.encrypted else "PLAINTEXT"
    return {
        "security_protocol": f"SASL_{transport}" if security.sasl_username else transport,
        "ssl_context": _tls_context(security) if security.encrypted else None,
        "sasl_mechanism": security.sasl_mechanism,
        "sasl_plain_username": security.sasl_username,
        "sasl_plain_password": security.sasl_password,
    }


def _tls_context(security: Security) -> ssl.SSLContext:
    try:
        context: ssl.SSLContext = create_ssl_context(
            cafile=security.tls_ca, certfile=security.tls_cert, keyfile=security.tls_key
        )
    except OSError as error:
        raise SettingsError(
            f"--tls-ca, --tls-cert and --tls-key take readable PEM files: {error}"
        ) from error
    return context
