"""TLS and SASL, against a broker of its own with a listener for each."""

import os
from types import SimpleNamespace

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from newsieve.schemas.errors import SettingsError, UnavailableError
from newsieve.stream.demo import SAMPLE_FEED
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic, Security
from support.kafka import read_all, wait_for_verdicts
from support.kafka_server import KafkaServer, why_kafka_cannot_run
from support.ports import free_port
from support.worker_process import broker_flags, run_command

PASSWORD = "correct-horse"
LOGIN = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    if reason := why_kafka_cannot_run():
        pytest.skip(reason)
    folder = tmp_path_factory.mktemp("secure-kafka")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    for name in ("broker", "client"):
        issued = authority.issue_cert("127.0.0.1")
        (folder / f"{name}.pem").write_bytes(pkcs8(issued) + issued.cert_chain_pems[0].bytes())

    server = KafkaServer(folder)
    sasl, mutual = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    server.properties = [
        f"listeners=PLAINTEXT://{server.address},SASL_SSL://{sasl},SSL://{mutual},"
        f"CONTROLLER://127.0.0.1:{server.controller_port}",
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,"
        "CONTROLLER:PLAINTEXT",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={folder}/broker.pem",
        "ssl.truststore.type=PEM",
        f"ssl.truststore.location={folder}/ca.pem",
        "listener.name.ssl.ssl.client.auth=required",
        "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config="
        f'{LOGIN}.plain.PlainLoginModule required user_desk="{PASSWORD}";',
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config="
        f"{LOGIN}.scram.ScramLoginModule required;",
    ]
    with server:
        server.run_tool(
            "kafka.admin.ConfigCommand",
            *("--alter", "--entity-type", "users", "--entity-name", "desk"),
            *("--add-config", f"SCRAM-SHA-512=[password={PASSWORD}]"),
        )
        yield SimpleNamespace(
            sasl=sasl, mutual=mutual, ca=folder / "ca.pem", client=folder / "client.pem"
        )


def pkcs8(issued):
    """Java reads only this form of key, and trustme writes the older one."""
    key = load_pem_private_key(issued.private_key_pem.bytes(), None)
    return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


def signed_in(secure, **changes):
    details = {"tls_ca": secure.ca, "sasl_username": "desk", "sasl_password": PASSWORD}
    return KafkaSettings(secure.sasl, security=Security(**details | changes))


async def test_the_stream_runs_over_sasl_and_mutual_tls(secure, start_worker):
    settings = signed_in(secure, sasl_mechanism="PLAIN")
    sign_in = ["--tls-ca", secure.ca, "--sasl-username", "desk", "--sasl-password", PASSWORD]
    worker = start_worker(settings, *sign_in)
    certificates = {"NEWSIEVE_TLS_CA": str(secure.ca), "NEWSIEVE_TLS_CERT": str(secure.client)}
    flags = broker_flags(KafkaSettings(secure.mutual))
    replayed = await run_command("replay", SAMPLE_FEED, *flags, env=os.environ | certificates)
    assert replayed.returncode == 0, replayed.stderr
    assert "sample-01" in await wait_for_verdicts(settings, ["sample-01"])
    assert PASSWORD not in worker.log


async def test_a_worker_with_a_wrong_password_says_so_and_exits(secure, start_worker):
    sign_in = ["--tls-ca", secure.ca, "--sasl-username", "desk", "--sasl-password", "wrong-horse"]
    worker = start_worker(KafkaSettings(secure.sasl), *sign_in)
    assert await worker.wait_exit() == 2
    assert "refused to sign in desk" in worker.log
    assert "wrong-horse" not in worker.log and "Traceback" not in worker.log


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"sasl_mechanism": "PLAIN", "sasl_password": "no"}, SettingsError, "refused to sign in"),
        ({"sasl_mechanism": "SCRAM-SHA-256"}, SettingsError, "does not offer SCRAM-SHA-256"),
        ({"tls_ca": None, "tls": True}, SettingsError, "not trusted"),
        ({"tls_ca": None}, UnavailableError, "TLS and SASL settings"),
        ({"sasl_username": None, "sasl_password": None}, UnavailableError, "TLS and SASL settings"),
    ],
)
async def test_each_wrong_setting_gets_its_own_message(secure, changes, error, words):
    with pytest.raises(error, match=words):
        await read_all(signed_in(secure, **changes), KafkaTopic.NEWS)
