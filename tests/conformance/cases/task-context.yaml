name: task-context
description: What a task learns about itself and its input.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  witness:
    parallelism: 3
    inputs: [{from: source, grouping: all}]
    fields: [task, index, component, stream, source_task]
    script: emit([task_id(), task_index(), input.component(), input.stream(), input.task()]);
  sink: {inputs: [witness]}
