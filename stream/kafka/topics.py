"""Creates the topics that are missing. One that exists is left as its owner set it up."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from newsieve.schemas.errors import SettingsError
from newsieve.stream.kafka.connection import check_connection, client_options, kafka_errors
from newsieve.stream.kafka.settings import KafkaSettings, KafkaTopic

logger = logging.getLogger(__name__)

# Above the limit on an item, which has to fit beside its verdict on the flagged topic.
TOPIC_MESSAGE_BYTES = 10 * 2**20
_DAY_MS = 86_400_000
# Topics that are not here are compacted: they keep the last message of each key for ever.
_RETENTION_DAYS = {
    KafkaTopic.NEWS: 7,
    KafkaTopic.SOCIAL: 7,
    KafkaTopic.VERDICTS: 7,
    KafkaTopic.FLAGGED: 30,
    KafkaTopic.DEAD_LETTERS: 30,
}
# One partition gives every reader the same order.
_ONE_PARTITION = (KafkaTopic.DEAD_LETTERS, KafkaTopic.KNOWLEDGE, KafkaTopic.TOPIC_MODEL)


async def ensure_topics(settings: KafkaSettings) -> set[str]:
    """Create newsieve's missing topics, and return the name of every topic on the broker."""
    await check_connection(settings)
    async with _admin(settings) as admin:
        present = set(await admin.list_topics())
        missing = [topic for topic in KafkaTopic if settings.topic(topic) not in present]
        if not missing:
            return present
        replication = settings.replication or min(
            3, len((await admin.describe_cluster())["brokers"])
        )
        reply = await admin.create_topics([_layout(settings, it, replication) for it in missing])
        for name, code, reason in reply.topic_errors:
            outcome = errors.for_code(code)
            if outcome in (errors.NoError, errors.TopicAlreadyExistsError):
                present.add(name)
            elif outcome is errors.TopicAuthorizationFailedError:
                # An account may be confined to the topics that its own command uses.
                logger.warning("This account may not see or create the topic %s.", name)
            else:
                raise outcome(f"cannot create {name}: {reason}")
        return present


def require_topic(name: str, present: set[str]) -> None:
    if name not in present:
        raise SettingsError(f"Kafka has no topic {name}, or this account may not see it.")


async def message_limits(settings: KafkaSettings) -> dict[KafkaTopic, int]:
    """The largest message that each topic takes. A topic made by hand often takes only 1 MB."""
    topics = {settings.topic(topic): topic for topic in KafkaTopic}
    limits = dict.fromkeys(KafkaTopic, TOPIC_MESSAGE_BYTES)
    wanted = [
        ConfigResource(ConfigResourceType.TOPIC, name, {"max.message.bytes": None})
        for name in topics
    ]
    async with _admin(settings) as admin:
        # The embedded broker has no configuration to describe.
        with suppress(errors.IncompatibleBrokerVersion):
            for reply in await admin.describe_configs(wanted):
                for *_, name, entries in reply.resources:
                    for _, value, *_ in entries:
                        limits[topics[name]] = int(value)
    return limits


async def group_offsets(settings: KafkaSettings, group: str) -> dict[int, int]:
    """How far a group has read its one topic, by partition. It does not join the group."""
    async with _admin(settings) as admin:
        commits = await admin.list_consumer_group_offsets(settings.group(group))
    return {at.partition: commit.offset for at, commit in commits.items()}


def _layout(settings: KafkaSettings, topic: KafkaTopic, replication: int) -> NewTopic:
    configs = {"max.message.bytes": str(TOPIC_MESSAGE_BYTES)}
    if topic in _RETENTION_DAYS:
        configs["retention.ms"] = str(_RETENTION_DAYS[topic] * _DAY_MS)
    else:
        # Only closed segments are compacted, and a starting worker reads all the rest.
        configs |= {"cleanup.policy": "compact", "segment.bytes": str(32 * 2**20)}
    partitions = 1 if topic in _ONE_PARTITION else settings.partitions
    return NewTopic(settings.topic(topic), partitions, replication, topic_configs=configs)


@asynccontextmanager
async def _admin(settings: KafkaSettings) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**client_options(settings))
    try:
        with kafka_errors(settings):
            await admin.start()
            yield admin
    finally:
        await admin.close()
