name: "class * <b>${x}|`]]>"
description: Names that mean something to Java, XML, Markdown or Mermaid.
spouts:
  "new \"spout\" \\u0022 {{class}}":
    streams: {"a\nb": [class, "sourceTask", "流式", "流"], "</x>": []}
    values:
      - {stream: "a\nb", values: ["</td>|`*/", 1, null, [1.5, {k: v}]]}
      - {stream: "a\nb", values: ["\\u000a", 2, x, 7]}
      - {stream: "</x>", values: []}
bolts:
  Stream:
    parallelism: 2
    inputs: [{from: "new \"spout\" \\u0022 {{class}}", stream: "a\nb", grouping: fields, fields: ["流式", class]}]
    fields: ["<script>"]
    script: emit([input.task().to_string() + input["class"]]);
  stream:
    inputs: [Stream, {from: "new \"spout\" \\u0022 {{class}}", stream: "</x>"}]
  "[link](http://example.com) | `":
    inputs: [Stream]
