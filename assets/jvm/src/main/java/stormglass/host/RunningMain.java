package stormglass.host;

import stormglass.submit.Build;

/** A main method that goes on after it has submitted. The engine gives steps to tasks, so it shares those of one. */
final class RunningMain implements Build.Sequel {
    private final Run run;
    private Build build;
    private boolean hasBoltForOwner;

    RunningMain(Run run) {
        this.run = run;
    }

    void began(Build started) {
        build = started;
    }

    /** A run does not wait for the threads of a spout that has long been silent. */
    void offer(Task task) {
        if (build != null && !hasBoltForOwner && task instanceof HostedBolt) {
            build.thread.owner = task.number;
            hasBoltForOwner = true;
        }
    }

    boolean runsInStepsOf(int task) {
        return build != null && build.thread.owner == task;
    }

    @Override
    public void killed() {
        Task task = run.task(build.thread.owner);
        if (task != null) {
            task.say(out -> out.tag('K'));
        }
    }

    @Override
    public void failed(String message) {
        run.report(build.thread.owner, "component-error", message);
    }
}
