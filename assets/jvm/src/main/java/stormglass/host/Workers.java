package stormglass.host;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.StormTopology;
import stormglass.jdk.Hooks;
import stormglass.load.JdbcDrivers;
import stormglass.load.WorkerLoader;
import stormglass.submit.Build;
import stormglass.submit.Import;
import stormglass.submit.StaticFields;
import stormglass.submit.Submission;
import stormglass.threads.Watchdog;
import stormglass.threads.WorkerProcess;
import stormglass.values.Wire;

/** The processes of one run: its workers, and the main method where that must run again. */
final class Workers {
    private final Run run;
    private final Settings settings;
    private final SplittableRandom seeds;
    private final Map<Object, Worker> living = new HashMap<>();
    private final List<WorkerProcess> processes = new ArrayList<>();
    private final Map<String, String> filledStatics = new HashMap<>();
    /** By position among the settings' builds; null where the imported objects will do. */
    private final List<Build> builds = new ArrayList<>();

    private WorkerProcess shared;

    Workers(Run run) {
        this.run = run;
        settings = run.settings;
        seeds = new SplittableRandom(~settings.seed);
        for (Map<String, Object> build : settings.builds) {
            List<Object> origin = Wire.as(build.get("origin"));
            if (!origin.get(0).equals("flux")) {
                WorkerLoader.setMainClass((String) origin.get(1));
            }
            filledStatics.putAll(settings.sharesStatics ? Map.of() : Wire.as(build.get("filled_statics")));
        }
        Hooks.watchesStatics |= !filledStatics.isEmpty();
    }

    synchronized long nextSeed() {
        return seeds.nextLong();
    }

    /** The worker that a task's or a grouping's description names, which is started if it is down. */
    Worker get(Map<String, Object> description, int owner) {
        if (builds.isEmpty()) {
            settings.builds.forEach(build -> builds.add(buildAgain(build, owner)));
        }
        return living.computeIfAbsent(description.get("worker"), index -> {
            ClassLoader classes = settings.sharesStatics ? shared().loader : null;
            WorkerProcess process = settings.sharesThreads ? shared() : newProcess(classes);
            return new Worker(run, process, description);
        });
    }

    /**
     * Workers that share main's static fields need them fresh in each run. And what main took from the
     * clock or from chance must come from the seed, and what it wrote to Kafka must be there.
     */
    private Build buildAgain(Map<String, Object> build, int owner) {
        List<Object> origin = Wire.as(build.get("origin"));
        boolean goesOn = settings.runsMain && !origin.get(0).equals("flux");
        boolean isWanted = settings.sharesStatics || settings.isSeeded && (Boolean) build.get("varies");
        isWanted |= (Boolean) build.get("uses_services");
        if (!goesOn && (!isWanted || Import.lastingClasses(origin) != null)) {
            return null;
        }
        WorkerProcess process = settings.sharesStatics ? shared() : newProcess(null);
        boolean isTest = origin.get(0).equals("junit");
        Build again = new Build(origin, process, owner, nextSeed(), isTest ? run.test : goesOn ? run.main : null);
        if (isTest) {
            run.test.began(again, build.get("scenario"));
        } else if (goesOn) {
            run.main.began(again);
        }
        return again;
    }

    /** The classes of a main method that left real threads behind, which workers must share; or null. */
    ClassLoader lastingClasses() {
        return settings.builds.stream()
                .map(build -> Import.lastingClasses(build.get("origin")))
                .filter(loader -> loader != null && settings.sharesStatics)
                .findFirst()
                .orElse(null);
    }

    private WorkerProcess shared() {
        shared = shared != null ? shared : newProcess(lastingClasses());
        return shared;
    }

    private WorkerProcess newProcess(ClassLoader given) {
        ClassLoader loader = given != null ? given : new WorkerLoader((int) nextSeed());
        WorkerProcess process = new WorkerProcess(run.scheduler, loader, new StaticFields(filledStatics));
        processes.add(process);
        if (Double.isFinite(settings.timeout)) {
            Watchdog.watch(process, settings.timeout);
        }
        return process;
    }

    /** What main has built in this run, which it waits for; null if what was imported will do. */
    Submission rebuilt(int position) {
        Build build = builds.get(position);
        if (build == null) {
            return null;
        }
        Submission submission = build.result.join();
        if (!settings.sharesStatics && !settings.runsMain) {
            build.end();
        }
        return submission;
    }

    /** Runs main up to its submission, for a caller that cannot wait for the engine to do so. */
    void finishBuilds(long span) {
        for (Build build : builds) {
            if (build != null) {
                run.scheduler.runUntil(build.result::isDone, build.thread.process, span);
            }
        }
    }

    /** Puts in what main has set differently in this run, unless the scenario has overridden that. */
    void renewSettings(Map<String, Object> config, String component) {
        for (int position = 0; position < builds.size(); position++) {
            Submission submission = rebuilt(position);
            Map<String, Map<String, String>> all =
                    Wire.as(settings.builds.get(position).get("settings"));
            Map<String, String> imported = all.get(component);
            if (submission != null && imported != null) {
                submission.settingsOf(component).forEach((key, value) -> {
                    String given = Submission.textOf(config.get(key));
                    if (given.equals(imported.get(key)) && !given.equals(Submission.textOf(value))) {
                        config.put(key, value);
                    }
                });
            }
        }
    }

    /** The serialized object of a component. */
    Object objectOf(Map<String, Object> description) {
        Submission submission = rebuilt((Integer) description.get("build"));
        if (submission == null) {
            return description.get("serialized");
        }
        StormTopology topology = submission.topology();
        Object id = description.get("component");
        ComponentObject object = topology.get_bolts().containsKey(id)
                ? topology.get_bolts().get(id).get_bolt_object()
                : topology.get_spouts().containsKey(id)
                        ? topology.get_spouts().get(id).get_spout_object()
                        : null;
        return object == null ? description.get("serialized") : Wire.textOf(object.get_serialized_java());
    }

    void kill(Worker worker) {
        if (living.values().remove(worker) && worker.process != shared) {
            end(worker.process);
            processes.remove(worker.process);
        }
    }

    void killAll() {
        processes.forEach(this::end);
    }

    private void end(WorkerProcess process) {
        process.kill();
        Watchdog.forget(process);
        boolean isBorrowed = shared != null && process != shared && process.loader == shared.loader;
        if (process.loader != lastingClasses() && !isBorrowed) {
            JdbcDrivers.forget(process.loader);
        }
    }
}
