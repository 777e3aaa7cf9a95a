package io.github.reliablestreams.internal.redis;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Asks a server about itself. Many servers won't say, and then each answer is empty. */
final class ServerInfo {

    private ServerInfo() {}

    static Map<String, String> section(Connection connection, String name) {
        Map<String, String> values = new HashMap<>();
        ifAllowed(connection, new Request("INFO").add(name))
                .ifPresent(reply -> reply.text()
                        .lines()
                        .map(line -> line.split(":", 2))
                        .filter(pair -> pair.length == 2)
                        .forEach(pair -> values.put(pair[0], pair[1])));
        return values;
    }

    static Optional<String> setting(Connection connection, String name) {
        return ifAllowed(connection, new Request("CONFIG").add("GET").add(name))
                .filter(reply -> reply.items().size() == 2)
                .map(reply -> reply.get(1).text());
    }

    static Optional<Reply> ifAllowed(Connection connection, Request request) {
        try {
            return Optional.of(connection.call(request));
        } catch (RedisFailure failure) {
            if (failure.kind() == RedisFailure.Kind.REFUSED) {
                return Optional.empty();
            }
            throw failure;
        }
    }
}
