package io.github.reliablestreams.managed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A proxy that gives a real Redis the limits of a managed service. Where two limits apply, the first one answers. */
public final class Imitation implements AutoCloseable {

    /** The rule of Redis Enterprise's standard hashing policy. */
    private static final Pattern LAST_TAG = Pattern.compile(".*\\{(.*)}.*");

    /** Goes before a script, and holds each of its calls to the limits. */
    private static final String GUARD = """
            local real, declared = redis, {}
            for _, key in ipairs(KEYS) do declared[key] = true end
            local function guarded(run)
              return function(command, ...)
                local words, from, to = {...}, 1, 1
                if command == 'TIME' then error({err = 'ERR This Redis command is not allowed from script'}) end
                if #words >= 3999 then error({err = 'ERR too many arguments'}) end
                if command == 'XINFO' or command == 'XGROUP' then from, to = 2, 2 end
                if command == 'XREADGROUP' then from, to = #words - 1, #words - 1 end
                if command == 'DEL' or command == 'EXISTS' or command == 'MGET' then to = #words end
                for i = from, to do
                  if not declared[words[i]] then error({err = 'ERR script tried accessing undeclared key'}) end
                end
                return run(command, ...)
              end
            end
            local redis = setmetatable({call = guarded(real.call), pcall = guarded(real.pcall)}, {__index = real})
            """;

    private final RedisNode server;
    private final TcpProxy proxy;
    private final Map<String, String> connection;
    private final Map<String, String> settings = new HashMap<>();

    Imitation(RedisNode server) {
        this.server = server;
        this.proxy = TcpProxy.to(server.port());
        this.connection = new HashMap<>(proxy.properties());
    }

    /** Returns an application with the settings that the manual gives for the service. */
    App.Builder app() {
        App.Builder app = App.on(connection);
        settings.forEach(app::property);
        return app;
    }

    public Map<String, String> connection() {
        return connection;
    }

    String address() {
        return proxy.host() + ":" + proxy.port();
    }

    /** Gives applications a setting that the service needs. */
    Imitation needing(String property, String value) {
        settings.put("reliable-streams." + property, value);
        return this;
    }

    Imitation without(String... commands) {
        return refusing(words -> List.of(commands).contains(words.get(0)), "ERR unknown command");
    }

    Imitation refusing(Predicate<List<String>> requests, String error) {
        return instead(requests, "EVAL", "return redis.error_reply(ARGV[1])", "0", error);
    }

    Imitation withKeysOfAtMost(int bytes) {
        return refusing(
                words -> severalKeys(words).stream().anyMatch(key -> key.length() > bytes), "ERR key is too long");
    }

    /** Answers a command with the value of a Lua expression. */
    Imitation answering(String command, String expression) {
        return instead(words -> words.get(0).equals(command), "EVAL", "return " + expression, "0");
    }

    Imitation withInfo(String section, String... lines) {
        return instead(List.of("INFO", section)::equals, "ECHO", "# Section\r\n" + String.join("\r\n", lines));
    }

    /** Refuses {@code TIME} and undeclared keys inside a script. That changes its digest, so it is always sent twice. */
    Imitation withStrictScripts() {
        proxy.rewrite(words -> {
            if (!words.get(0).equals("EVAL") || words.get(2).equals("0")) {
                return words;
            }
            List<String> guarded = new ArrayList<>(words);
            guarded.set(1, GUARD + words.get(1));
            return guarded;
        });
        return instead(words -> words.get(0).equals("EVALSHA"), "EVALSHA", "0".repeat(40), "0");
    }

    /** Presents itself as a Cluster whose one node has every slot. */
    Imitation asCluster() {
        connection.put("spring.data.redis.cluster.nodes", address());
        return answering("CLUSTER", "{{0, 16383, {'%s', %d, 'id'}}}".formatted(proxy.host(), proxy.port()))
                .inOneSlot(key -> String.valueOf(SlotHash.getSlot(key.getBytes(ISO_8859_1))));
    }

    /** Hashes a key by its last pair of braces. Only the given commands may have keys of several slots. */
    Imitation hashingByLastTag(String... acrossSlots) {
        return inOneSlot(
                key -> {
                    Matcher tag = LAST_TAG.matcher(key);
                    return tag.matches() ? tag.group(1) : key;
                },
                acrossSlots);
    }

    /** Refuses a read that could leave its consumer with more pending entries than this. */
    Imitation withPendingLimit(int limit) {
        return refusing(
                words -> words.get(0).equals("XREADGROUP")
                        && pendingOf(server.redis(), words) + Integer.parseInt(words.get(5)) > limit,
                "ERR XReadGroup is cancelled. Pending Entries List limit per consumer is about to be reached.");
    }

    @Override
    public void close() {
        proxy.close();
    }

    private Imitation inOneSlot(UnaryOperator<String> slotOf, String... acrossSlots) {
        return refusing(
                words -> !List.of(acrossSlots).contains(words.get(0))
                        && severalKeys(words).stream().map(slotOf).distinct().count() > 1,
                "CROSSSLOT Keys in request don't hash to the same slot");
    }

    private Imitation instead(Predicate<List<String>> requests, String... command) {
        proxy.rewrite(words -> requests.test(words) ? List.of(command) : words);
        return this;
    }

    private static List<String> severalKeys(List<String> words) {
        return switch (words.get(0)) {
            case "EVAL", "EVALSHA" -> words.subList(3, 3 + Integer.parseInt(words.get(2)));
            case "DEL", "EXISTS", "MGET" -> words.subList(1, words.size());
            default -> Collections.emptyList();
        };
    }

    private static long pendingOf(RedisClusterCommands<String, String> redis, List<String> read) {
        return redis.xpending(read.get(read.size() - 2), read.get(2))
                .getConsumerMessageCount()
                .getOrDefault(read.get(3), 0L);
    }
}
