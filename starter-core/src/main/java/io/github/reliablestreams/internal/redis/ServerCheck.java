package io.github.reliablestreams.internal.redis;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.config.Settings;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Finds the server settings under which Redis itself would lose messages. */
final class ServerCheck {

    private static final Log log = LogFactory.getLog(ServerCheck.class);

    private final Settings settings;
    private final Durability durability;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    ServerCheck(Settings settings, Durability durability) {
        this.settings = settings;
        this.durability = durability;
    }

    void inspect(Connection server) {
        checkEviction(server);
        checkPersistence(server);
        checkConfirmation(server);
    }

    private void checkEviction(Connection server) {
        Map<String, String> memory = ServerInfo.section(server, "memory");
        String policy = memory.getOrDefault("maxmemory_policy", "noeviction");
        if (memory.getOrDefault("maxmemory", "0").equals("0") || policy.equals("noeviction")) {
            return;
        }
        String state = "Redis at " + server.node() + " has a memory limit and maxmemory-policy " + policy;
        boolean evictsStreams = policy.startsWith("allkeys-");
        String risk = evictsStreams
                ? ", so it may evict whole streams with their unhandled messages."
                : ", so it may evict idempotency keys, and duplicates would then be handled.";
        if (evictsStreams && !settings.allowEviction()) {
            throw new ConfigurationException(
                    state + risk,
                    "Set maxmemory-policy to noeviction, or use a server that is not a cache. To accept the loss"
                            + " instead, set reliable-streams.allow-eviction=true.");
        }
        warnOnce("eviction", state + risk + " Set maxmemory-policy to noeviction to rule that out.");
    }

    private void checkPersistence(Connection server) {
        if ("0".equals(ServerInfo.section(server, "persistence").get("aof_enabled"))
                && ServerInfo.setting(server, "save").filter(String::isEmpty).isPresent()) {
            warnOnce(
                    "persistence",
                    "Redis at " + server.node() + " persists nothing, so a restart loses every message."
                            + " Set appendonly to yes to keep them.");
        }
    }

    private void checkConfirmation(Connection server) {
        SendSettings send = settings.send();
        Integer replicas = send.waitForReplicas();
        if ((replicas == null || replicas > 0)
                && ServerInfo.ifAllowed(server, new Request("WAIT").add(0).add(1))
                        .isEmpty()) {
            if (replicas != null) {
                throw new ConfigurationException(
                        "reliable-streams.send.wait-for-replicas is " + replicas + ", but Redis at " + server.node()
                                + " refuses the WAIT command.",
                        "Allow WAIT for this user, or set the property to auto or 0.");
            }
            durability.goWithoutWait(server.node());
        }
        if (send.waitForAof()
                && ServerInfo.ifAllowed(
                                server, new Request("WAITAOF").add(1).add(0).add(1))
                        .isEmpty()) {
            throw new ConfigurationException(
                    "reliable-streams.send.wait-for-aof is true, but Redis at " + server.node()
                            + " refuses the WAITAOF command.",
                    "Use Redis 7.2 or later with appendonly yes and allow WAITAOF for this user. On an older server,"
                            + " set appendfsync always and remove the property.");
        }
    }

    private void warnOnce(String subject, String warning) {
        if (warned.add(subject)) {
            log.warn(warning);
        }
    }
}
