package io.github.reliablestreams.internal.durability;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.client.ServerInfo;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.Text;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.util.StringUtils;

/** Finds the server settings under which Redis would lose messages, or a limit would not hold. It gives each warning once. */
public final class ServerCheck {

    private static final Log log = LogFactory.getLog(ServerCheck.class);

    /** No stream can have this name, so it has the default settings. */
    private static final String ANY_OTHER_STREAM = "";

    private final Settings settings;

    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    public ServerCheck(Settings settings) {
        this.settings = settings;
    }

    void inspect(Connection server, Durability durability) {
        checkEviction(server);
        checkConfirmation(server, durability);
        checkPersistence(server);
        checkMeasuring(server);
    }

    private void checkEviction(Connection server) {
        Map<String, String> memory = ServerInfo.section(server, "memory");
        String policy = Optional.ofNullable(memory.get("maxmemory_policy"))
                .filter(StringUtils::hasText)
                .or(() -> ServerInfo.setting(server, "maxmemory-policy"))
                .orElse("noeviction")
                .toLowerCase(Locale.ROOT);
        if (policy.equals("noeviction")) {
            return;
        }
        // A service that leaves the limit out of INFO applies one of its own, whatever its configuration says.
        Optional<String> limit = memory.isEmpty()
                ? ServerInfo.setting(server, "maxmemory")
                : Optional.ofNullable(memory.get("maxmemory"));
        if (limit.equals(Optional.of("0"))) {
            return;
        }
        String state = "Redis at " + server.node()
                + (limit.filter(bytes -> bytes.matches("\\d+")).isPresent()
                        ? " has a memory limit and"
                        : " doesn't say whether it has a memory limit, and has")
                + " maxmemory-policy " + Text.oneLine(policy);
        // Upstash's one policy takes any key once those with an expiry are gone.
        boolean evictsStreams = policy.startsWith("allkeys-") || policy.equals("optimistic-volatile");
        String risk = evictsStreams
                ? ", so it may evict whole streams with their unhandled messages."
                : ", so once it is full it may evict idempotency keys, the receipts of sends, a replay's lock and the"
                        + " records of outages, rate limits and partition owners. No message is lost by that, but one"
                        + " may be stored or handled twice.";
        if (evictsStreams && !settings.allowEviction()) {
            throw new ConfigurationException(
                    state + risk,
                    "Set maxmemory-policy to noeviction, or name a server that is not a cache under"
                            + " reliable-streams.redis. To accept the loss instead, set"
                            + " reliable-streams.allow-eviction=true.");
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

    private void checkConfirmation(Connection server, Durability durability) {
        SendSettings send = settings.send();
        Integer replicas = send.waitForReplicas();
        if ((replicas == null || replicas > 0)
                && ServerInfo.ifAllowed(server, new Request("WAIT", 0, 1)).isEmpty()) {
            if (replicas != null) {
                throw new ConfigurationException(
                        "reliable-streams.send.wait-for-replicas is " + replicas + ", but Redis at " + server.node()
                                + " refuses the WAIT command.",
                        "Allow WAIT for this user, or set the property to auto or 0.");
            }
            durability.goWithoutWait(server.node());
        }
        if (send.waitForAof()
                && ServerInfo.ifAllowed(server, new Request("WAITAOF", 1, 0, 1)).isEmpty()) {
            throw new ConfigurationException(
                    "reliable-streams.send.wait-for-aof is true, but Redis at " + server.node()
                            + " refuses the WAITAOF command.",
                    "Use Redis 7.2 or later with appendonly yes and allow WAITAOF for this user. On an older server,"
                            + " set appendfsync always and remove the property.");
        }
    }

    /** The command has no key, which an ACL could deny or another node could own. A server that knows it asks for more. */
    private void checkMeasuring(Connection server) {
        if (Stream.concat(Stream.of(ANY_OTHER_STREAM), settings.namedStreams().stream())
                .allMatch(stream -> settings.stream(stream).maxSize() >= StreamSettings.UNLIMITED)) {
            return;
        }
        try {
            server.call(new Request("MEMORY"));
        } catch (RedisFailure answer) {
            if (ServerInfo.isLastingRefusal(answer)) {
                warnOnce(
                        "measuring",
                        "Redis at " + server.node() + " refuses the MEMORY command, so max-size can't be applied to"
                                + " any stream. Remove max-size wherever it is set, and set"
                                + " reliable-streams.defaults.stream.max-length to as many entries as there is room for.");
            } else if (answer.isPassing()) {
                throw answer;
            }
        }
    }

    private void warnOnce(String subject, String warning) {
        if (warned.add(subject)) {
            log.warn(warning);
        }
    }
}
