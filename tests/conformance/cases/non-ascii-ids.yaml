name: non-ascii-ids
description: Storm sorts ids by UTF-16 unit, so the emoji precedes the fullwidth letter. JStorm takes ASCII ids only.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  ｚ: {inputs: [source]}
  😀: {inputs: [source]}
  écrire: {inputs: [source]}
