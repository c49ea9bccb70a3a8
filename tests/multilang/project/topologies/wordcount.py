"""A streamparse definition, which also prints as it is imported."""

from streamparse import Grouping, Topology
from words import Count, Sink, Words

print("loading")


class WordCount(Topology):
    config = {"words": ["dog", "cat", "dog"]}  # noqa: RUF012

    source = Words.spec()
    counter = Count.spec(inputs={source: Grouping.fields("word")}, par={"prod": 2})
    sink = Sink.spec(inputs=[counter])
