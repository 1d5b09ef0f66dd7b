"""The flags that the commands on Kafka share."""

import functools
import logging
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from newsieve.stream.kafka.settings import SASL_MECHANISMS, KafkaSettings, Security

Command = Callable[..., None]

_DEFAULTS = KafkaSettings()
_PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _option(flag: str, text: str, **details: Any) -> Callable[[Command], Command]:
    variable = "NEWSIEVE_" + flag.removeprefix("--").replace("-", "_").upper()
    return click.option(flag, envvar=variable, help=text, show_default=True, **details)


def kafka_options(command: Command) -> Command:
    """Add the flags, and pass them on as one `kafka_settings` argument."""

    @_option("--broker", "Kafka's address.", default=_DEFAULTS.broker, metavar="HOST:PORT")
    @_option(
        "--topic-prefix",
        "Starts the name of every topic and consumer group.",
        default=_DEFAULTS.topic_prefix,
    )
    @_option(
        "--partitions",
        "For topics that have to be created.",
        type=click.IntRange(min=1),
        default=_DEFAULTS.partitions,
        metavar="N",
    )
    @_option(
        "--replication",
        "For topics that have to be created: 3, or every broker if there are fewer.",
        type=click.IntRange(min=1),
        metavar="N",
    )
    @_option("--tls", "Reach Kafka over TLS.", is_flag=True)
    @_option("--tls-ca", "The authority that signed Kafka's certificate.", type=_PEM_FILE)
    @_option("--tls-cert", "Our own certificate, for mutual TLS.", type=_PEM_FILE)
    @_option("--tls-key", "The key of --tls-cert.", type=_PEM_FILE)
    @_option(
        "--sasl-mechanism",
        "How to sign in.",
        type=click.Choice(SASL_MECHANISMS, case_sensitive=False),
        default=_DEFAULTS.security.sasl_mechanism,
    )
    @_option("--sasl-username", "Sign in to Kafka as this user.")
    @_option("--sasl-password", "Prefer NEWSIEVE_SASL_PASSWORD: other users can see flags.")
    @functools.wraps(command)
    def gathered(
        *args: Any,
        broker: str,
        topic_prefix: str,
        partitions: int,
        replication: int | None,
        **rest: Any,
    ) -> None:
        # They log every failed attempt, at length. What matters reaches us as an error.
        for library in ("aiokafka", "faust", "mode"):
            logging.getLogger(library).setLevel(logging.CRITICAL)
        security = Security(**{field.name: rest.pop(field.name) for field in fields(Security)})
        settings = KafkaSettings(broker, topic_prefix, partitions, replication, security)
        command(*args, kafka_settings=settings, **rest)

    return gathered


def is_given(argument: str) -> bool:
    """Whether a flag or its variable was set, even if to the default."""
    source = click.get_current_context().get_parameter_source(argument)
    return source is not ParameterSource.DEFAULT


def metrics_options(default_port: int) -> Callable[[Command], Command]:
    """Add the arguments `metrics_port` and `metrics_host`."""
    port = _option(
        "--metrics-port",
        "Where Prometheus can scrape; 0 for nowhere.",
        type=click.IntRange(0, 65535),
        default=default_port,
        metavar="PORT",
    )
    host = _option("--metrics-host", "The address that it binds.", default="127.0.0.1")
    return lambda command: port(host(command))
