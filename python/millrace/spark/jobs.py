"""The engine's `Cluster`, on Spark's RDDs. src/cluster/cluster.h says what each call means."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pyspark import RDD, Broadcast, SparkContext
from pyspark.serializers import NoOpSerializer, pack_long

type Sent = tuple[int, bytes]


@dataclass
class TaskSet:
    work: bytes
    parts: Sequence[bytes]
    shuffles: Sequence[int]
    broadcasts: Sequence[int]


@dataclass
class Held:
    """What Spark needs for as long as a task may have to run again."""

    shuffle: RDD | None = None
    broadcasts: list[Broadcast] = field(default_factory=list)

    def release(self) -> None:
        if self.shuffle is not None:
            self.shuffle.cleanShuffleDependencies()
        for broadcast in self.broadcasts:
            broadcast.destroy()


def task_function(
    secrets: bytes, work: Broadcast, shared: Sequence[Broadcast], driver_partition: int
) -> Callable[[int, Iterable[Any]], Iterator[Sent]]:
    """The secrets travel in the function itself, which Spark neither logs nor shows. It is pickled by value."""
    package_folder = str(Path(__file__).parents[2])

    def run(index: int, received: Iterable[Any]) -> Iterator[Sent]:
        import gc
        import sys

        if package_folder not in sys.path:
            sys.path.append(package_folder)
        from millrace._native import TaskRun

        # A worker collects garbage after each task, and would walk all that it has imported each time.
        if not gc.get_freeze_count():
            gc.freeze()
        terms, parts = work.value
        if parts is None:
            (part,) = received
            task = TaskRun(secrets, terms, part)
        elif index < len(parts):
            task = TaskRun(secrets, terms, parts[index])
            for block in received:
                task.receive(block)
        else:
            # The driver's partition. A worker that leaves input unread is not used again.
            for _ in received:
                pass
            return
        for broadcast in shared:
            for block in broadcast.value:
                task.receive(block)
        task.run()
        while sent := task.next_block():
            yield (driver_partition if sent[0] < 0 else sent[0]), sent[1]

    return run


def shuffled(sent: RDD, partitions: int) -> RDD:
    """Each block in its partition. `RDD.partitionBy` would gather hundreds in Python first, whatever their size."""
    frames = sent.flatMap(lambda each: (pack_long(each[0]), each[1]))
    frames._bypass_serializer = True
    jvm = sent.context._jvm
    pairs = jvm.PairwiseRDD(frames._jrdd.rdd()).asJavaPairRDD().partitionBy(jvm.PythonPartitioner(partitions, 0))
    return RDD(jvm.PythonRDD.valueOfPair(pairs), sent.context, NoOpSerializer())


class SparkJobs:
    def __init__(self, context: SparkContext) -> None:
        self.context = context
        self.held: dict[int, Held] = {}

    def broadcast(self, number: int, blocks: Sequence[bytes]) -> None:
        self.held[number] = Held(broadcasts=[self.context.broadcast(list(blocks))])

    def release(self, numbers: Iterable[int]) -> None:
        for number in list(numbers):
            self.held.pop(number, Held()).release()

    def run(self, secrets: bytes, sets: Sequence[TaskSet], partitions: int, number: int) -> list[bytes]:
        held = Held()
        sent = [self.tasks_of(each, secrets, partitions, held) for each in sets]
        if partitions == 0:
            try:
                return [block for _, block in functools.reduce(RDD.union, sent).collect()]
            finally:
                held.release()
        # Shuffled apart, the blocks go straight from a task to Spark. Their union keeps their partitions.
        held.shuffle = functools.reduce(RDD.union, [shuffled(each, partitions + 1) for each in sent])
        self.held[number] = held
        # Reading the driver's partition runs every task, and leaves the shuffle for the jobs that follow.
        return list(self.context.runJob(held.shuffle, iter, [partitions]))

    def tasks_of(self, tasks: TaskSet, secrets: bytes, partitions: int, held: Held) -> RDD:
        if not tasks.shuffles:
            source, parts = self.context.parallelize(tasks.parts, len(tasks.parts)), None
        else:
            source = functools.reduce(RDD.union, [self.held[number].shuffle for number in tasks.shuffles])
            parts = list(tasks.parts)
        work = self.context.broadcast((tasks.work, parts))
        held.broadcasts.append(work)
        shared = [self.held[number].broadcasts[0] for number in tasks.broadcasts]
        return source.mapPartitionsWithIndex(task_function(secrets, work, shared, partitions))
