"""Puts a worker together: the status server, the followers, the publisher and the Faust app."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from faust import Stream, StreamT

from newsieve.classifier import Classifier
from newsieve.feeds.picture_download import PictureDownloader
from newsieve.stream.agent import JudgingAgent
from newsieve.stream.judge import Judge
from newsieve.stream.kafka.connection import kafka_errors
from newsieve.stream.kafka.faust_app import BatchApp
from newsieve.stream.kafka.publisher import open_publisher
from newsieve.stream.kafka.reader import following
from newsieve.stream.kafka.settings import KafkaTopic
from newsieve.stream.knowledge import apply_knowledge
from newsieve.stream.lifetime import alongside, first_cause, in_daemon_thread
from newsieve.stream.metrics import WorkerMetrics
from newsieve.stream.retry import until_available
from newsieve.stream.settings import WorkerSettings
from newsieve.stream.status import Readiness, serving_status
from newsieve.stream.topics.snapshots import apply_snapshots

_KAFKA = "kafka"
_MODELS = "models"


@asynccontextmanager
async def running_worker(settings: WorkerSettings, classifier: Classifier) -> AsyncIterator[None]:
    """Entered once the worker is ready, however long Kafka and Triton take to come up."""
    kafka = settings.kafka
    metrics = WorkerMetrics(classifier.bundle.version)
    readiness = Readiness(_KAFKA, _MODELS)
    metrics.ready.set_function(lambda: not readiness.reasons)

    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        host, ports = settings.metrics_host, settings.metrics_ports
        await enter(serving_status(host, ports, metrics.registry, readiness))
        publisher = await until_available(lambda: enter(open_publisher(kafka)))
        # Both are read to their end first: every worker must give an item the same verdict.
        knowledge = partial(apply_knowledge, classifier)
        await until_available(lambda: enter(following(kafka, KafkaTopic.KNOWLEDGE, knowledge)))
        snapshots = partial(apply_snapshots, classifier)
        await until_available(
            lambda: enter(following(kafka, KafkaTopic.TOPIC_MODEL, snapshots, newest_only=True))
        )

        judge = Judge(classifier, publisher.room, metrics)
        await until_available(lambda: in_daemon_thread(judge.try_models))
        threads = ThreadPoolExecutor(settings.threads, thread_name_prefix="judge")
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        downloads = settings.downloads
        downloader = await enter(PictureDownloader(downloads)) if downloads else None
        app = _app(settings, JudgingAgent(judge, threads, downloader, publisher, metrics))
        await enter(app.running(settings.shutdown_timeout_s))

        async def check_kafka() -> None:
            with kafka_errors(kafka):
                metrics.set_lag(await app.batches.lag())

        await enter(
            alongside(
                readiness.watch(_KAFKA, check_kafka),
                readiness.watch(_MODELS, lambda: in_daemon_thread(classifier.backend.check)),
            )
        )
        await readiness.first_ready.wait()
        yield


def _app(settings: WorkerSettings, agent: JudgingAgent) -> BatchApp:
    app = BatchApp(settings.kafka, settings.threads)

    @app.agent(app.reading(KafkaTopic.NEWS, KafkaTopic.SOCIAL))
    async def judge(stream: StreamT[Any]) -> None:
        assert isinstance(stream, Stream)
        try:
            await agent.run(stream)
        except BaseException as error:
            # Faust would restart the agent, and the batches that it held would never finish.
            if not app.should_stop:
                app.fail(first_cause(error))
            raise

    return app
