package stormglass.services;

import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.ILocalDRPC;
import org.apache.storm.generated.DRPCExceptionType;
import org.apache.storm.generated.DRPCExecutionException;
import org.apache.storm.generated.DRPCRequest;
import org.apache.storm.generated.DistributedRPC;
import org.apache.storm.generated.DistributedRPCInvocations;
import org.apache.storm.thrift.protocol.TProtocol;
import stormglass.threads.SimulatedThread;

/** What every DRPC client and spout talks to: the server of the calling thread's run. */
@SuppressWarnings({"try", "deprecation"})
public class DrpcStandIn implements ILocalDRPC {
    /** It stands for a host, and for the id of a {@code LocalDRPC}. It is never looked up. */
    public static final String NAME = "drpc.invalid";

    private static final DrpcStandIn INSTANCE = new DrpcStandIn();

    /** Storm's clients insist on a list of servers, and may shuffle it. */
    public static Map<String, Object> withServers(Map<String, Object> config) {
        if (!(config.get(Config.DRPC_SERVERS) instanceof List<?> servers) || servers.isEmpty()) {
            config.put(Config.DRPC_SERVERS, new java.util.ArrayList<>(List.of(NAME)));
        }
        return config;
    }

    /** Filters what Storm's {@code ServiceRegistry} finds. */
    public static Object orStandIn(Object registered) {
        return registered != null ? registered : INSTANCE;
    }

    @Override
    public String execute(String function, String args) throws DRPCExecutionException {
        return Services.current().drpc.execute(function, args);
    }

    @Override
    public DRPCRequest fetchRequest(String function) {
        return Services.current().drpc.fetch(function, SimulatedThread.current().owner);
    }

    @Override
    public void result(String id, String result) {
        Services.current().drpc.answer(id, result, null);
    }

    @Override
    public void failRequest(String id) {
        failRequestV2(id, null);
    }

    @Override
    public void failRequestV2(String id, DRPCExecutionException given) {
        DRPCExecutionException usual = DrpcServer.failure("Request failed", DRPCExceptionType.FAILED_REQUEST);
        Services.current().drpc.answer(id, null, given != null ? given : usual);
    }

    @Override
    public String getServiceId() {
        return NAME;
    }

    @Override
    public void shutdown() {}

    @Override
    public void close() {}

    /** Takes the place of Thrift's client within a {@code DRPCClient}. */
    public static final class Caller extends DistributedRPC.Client {
        public Caller(TProtocol unconnected) {
            super(unconnected);
        }

        @Override
        public String execute(String function, String args) throws DRPCExecutionException {
            return INSTANCE.execute(function, args);
        }
    }

    /** The same within a {@code DRPCInvocationsClient}. */
    public static final class Invocations extends DistributedRPCInvocations.Client {
        public Invocations(TProtocol unconnected) {
            super(unconnected);
        }

        @Override
        public DRPCRequest fetchRequest(String function) {
            return INSTANCE.fetchRequest(function);
        }

        @Override
        public void result(String id, String result) {
            INSTANCE.result(id, result);
        }

        @Override
        public void failRequest(String id) {
            INSTANCE.failRequest(id);
        }

        @Override
        public void failRequestV2(String id, DRPCExecutionException failure) {
            INSTANCE.failRequestV2(id, failure);
        }
    }
}
