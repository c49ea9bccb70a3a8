"""The benchmark's inputs, and the outputs that they must give."""

import json
import random
import string
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

VOCABULARY = 10_000
WORDS_PER_SENTENCE = 8
TUPLES_PER_SENTENCE = 17
STEPS_PER_ACKED_SENTENCE = 37
NATIVE_SPLIT = "use: split, with: {field: sentence}"
SCRIPTED_SPLIT = "script: 'for word in input.sentence.split() { emit([word, 1]); }'"


@dataclass(frozen=True)
class Corpus:
    """A file of sentences whose words follow Zipf's law."""

    path: Path
    sentences: int
    counts: Counter[str]

    @staticmethod
    def write(path: Path, sentences: int, word_bytes: tuple[int, int] = (2, 10)) -> "Corpus":
        chance = random.Random(1)
        words: dict[str, None] = {}
        while len(words) < VOCABULARY:
            words["".join(chance.choices(string.ascii_lowercase, k=chance.randint(*word_bytes)))] = None
        weights = [1 / rank for rank in range(1, VOCABULARY + 1)]
        drawn = chance.choices(list(words), weights, k=sentences * WORDS_PER_SENTENCE)
        starts = range(0, len(drawn), WORDS_PER_SENTENCE)
        path.write_text("".join(" ".join(drawn[at : at + WORDS_PER_SENTENCE]) + "\n" for at in starts))
        return Corpus(path, sentences, Counter(drawn))

    def words(self, repeat: int) -> int:
        return self.sentences * WORDS_PER_SENTENCE * repeat

    def sum_of_running_counts(self, repeat: int) -> int:
        return sum(n * repeat * (n * repeat + 1) // 2 for n in self.counts.values())

    def words_by_counter(self, repeat: int) -> list[int]:
        """How Storm's fields grouping shares the words between two tasks."""
        shares = [0, 0]
        for word, count in self.counts.items():
            # With an odd multiplier, a Java hash is odd when the sum of its parts is.
            shares[(1 + sum(word.encode())) % 2] += count * repeat
        return shares


@dataclass(frozen=True)
class WordCount:
    """The word count as a scenario of built-in components."""

    corpus: Corpus
    repeat: int
    acking: bool = True
    split: str = NATIVE_SPLIT
    sinks: tuple[str, ...] = ("sink",)

    @property
    def sentences(self) -> int:
        return self.corpus.sentences * self.repeat

    def write(self) -> Path:
        path = self.corpus.path.with_suffix(".yaml")
        rows = f"file: {self.corpus.path.name}, repeat: {self.repeat}"
        sinks = "\n  ".join(f"{sink}: {{parallelism: 2, inputs: [count]}}" for sink in self.sinks)
        path.write_text(f"""
name: word-count
config: {{topology.max.spout.pending: 8192}}
spouts:
  source: {{fields: [sentence], {rows}, reliable: {str(self.acking).lower()}}}
bolts:
  split: {{parallelism: 2, inputs: [source], fields: [word, count], {self.split}}}
  count:
    parallelism: 2
    inputs: [{{from: split, grouping: fields, fields: [word]}}]
    fields: [word, count]
    use: count
    with: {{by: [word]}}
  {sinks}
expect:
  - {{at: sink, count: {self.corpus.words(self.repeat)}}}
""")
        return path


def java_scenario(corpus: Corpus, repeat: int, class_path: list[str]) -> Path:
    """The very classes that run on the LocalCluster."""
    path = corpus.path.with_suffix(".java.yaml")
    topology = {"main": "bench.StormWordCount", "args": [corpus.path.name, str(repeat), "submit"], "jars": class_path}
    path.write_text(json.dumps({"topology": topology, "expect": [{"at": "sink", "count": corpus.words(repeat)}]}))
    return path


def window_scenario(folder: Path, length: int, rows: int) -> Path:
    """A window that slides by one tuple, and passes on only what is new in it."""
    path = folder / f"window-{length}.yaml"
    path.write_text(f"""
name: window
spouts:
  source: {{fields: [n], generate: {{count: {rows}, values: "[n]"}}, reliable: false}}
bolts:
  window:
    inputs: [source]
    fields: [n]
    window: {{length: {length}, slide: 1}}
    script: 'for tuple in window.added {{ emit([tuple.n]); }}'
  sink: {{inputs: [window]}}
""")
    return path


def audited_chain_scenario(folder: Path, bolts: int) -> Path:
    """A chain of bolts that all report to one last bolt, so that half of the edges pass many boxes."""
    chain = [f"b{at}" for at in range(1, bolts)]
    lines = ["name: audited-chain", "spouts:", "  source: {fields: [n], values: [[1]]}", "bolts:"]
    for before, bolt in pairwise(["source", *chain]):
        lines.append(f"  {bolt}: {{inputs: [{before}], fields: [n], script: 'emit([input.n]);'}}")
    lines.append(f"  audit: {{inputs: [{', '.join(chain)}]}}")
    path = folder / f"audited-chain-{bolts}.yaml"
    path.write_text("\n".join(lines) + "\n")
    return path


def wide_scenario(folder: Path, components: int, rows: int) -> Path:
    """A spout over a tree of counting bolts, each with ten tasks and executing every row."""
    lines = ["name: wide", "spouts:", "  c0:", "    parallelism: 10", "    fields: [key, count]"]
    lines += [f'    generate: {{count: {rows}, values: "[n, 1]"}}', "bolts:"]
    for at in range(1, components):
        parent = f"c{max(0, (at - 1) // 2)}"
        lines.append(
            f"  c{at}: {{parallelism: 10, fields: [key, count], use: count, with: {{by: [key]}},"
            f" inputs: [{{from: {parent}, grouping: fields, fields: [key]}}]}}"
        )
    path = folder / f"wide-{components}.yaml"
    path.write_text("\n".join(lines) + "\n")
    return path
