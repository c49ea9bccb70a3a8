"""The benchmark's inputs, and the outputs that they must give."""

import random
import string
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

VOCABULARY = 10_000
WORDS_PER_SENTENCE = 8
NATIVE_SPLIT = "use: split, with: {field: sentence}"
SCRIPTED_SPLIT = "script: 'for word in input.sentence.split() { emit([word, 1]); }'"


@dataclass(frozen=True)
class Corpus:
    """A file of sentences whose words follow Zipf's law."""

    path: Path
    sentences: int
    counts: Counter[str]

    @staticmethod
    def write(path: Path, sentences: int) -> "Corpus":
        chance = random.Random(1)
        words: dict[str, None] = {}
        while len(words) < VOCABULARY:
            words["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10)))] = None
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

    def scenario(self, repeat: int, acking: bool, split: str = NATIVE_SPLIT) -> Path:
        path = self.path.with_name(f"{self.path.stem}-{repeat}-{acking}-{split == NATIVE_SPLIT}.yaml")
        path.write_text(f"""
name: word-count
config: {{topology.max.spout.pending: 8192}}
spouts:
  source: {{fields: [sentence], file: {self.path.name}, repeat: {repeat}, reliable: {str(acking).lower()}}}
bolts:
  split: {{parallelism: 2, inputs: [source], fields: [word, count], {split}}}
  count:
    parallelism: 2
    inputs: [{{from: split, grouping: fields, fields: [word]}}]
    fields: [word, count]
    use: count
    with: {{by: [word]}}
  sink: {{parallelism: 2, inputs: [count]}}
expect:
  - {{at: sink, count: {self.words(repeat)}}}
""")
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
