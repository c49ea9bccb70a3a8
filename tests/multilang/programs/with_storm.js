// Components on Storm's own JavaScript client. The first argument names the class to run.

const storm = require("storm");

// It leaves `activate` and `ack` to the client, which never answers them.
class Sentences extends storm.Spout {
  waiting = ["my dog has fleas", "the dog ate my homework"];

  nextTuple(done) {
    const sentence = this.waiting.shift();
    if (sentence === undefined) return done();
    this.emit({ tuple: [sentence], id: sentence }, () => done());
  }

  fail(id, done) {
    this.waiting.push(id);
    done();
  }
}

// Each word waits for the task ids of the one before.
class Split extends storm.BasicBolt {
  process(tuple, done) {
    const next = ([word, ...rest]) =>
      word ? this.emit({ tuple: [word], anchorTupleId: tuple.id }, () => next(rest)) : done();
    next(tuple.values[0].split(" "));
  }
}

class Timed extends storm.BasicBolt {
  process(tuple, done) {
    setTimeout(() => this.emit({ tuple: ["late"], anchorTupleId: tuple.id }, () => done()), 50);
  }
}

new { Sentences, Split, Timed }[process.argv[2]]().run();
