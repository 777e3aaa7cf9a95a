package io.github.reliablestreams.internal.client;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.resource.ClientResources;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where the application's Redis is, and how to connect to it.
 *
 * @param addresses the configured nodes, which with Sentinel are the Sentinels
 * @param primaryName the name by which Sentinels know the primary, and otherwise empty
 * @param credentials gives the login for each new connection to a kind of node
 * @param resources the application's own, from which only its way of reaching servers is taken
 */
public record ServerDescription(
        Kind kind,
        List<Node> addresses,
        String primaryName,
        int database,
        Function<Node.Kind, RedisCredentialsProvider> credentials,
        Tls tls,
        @Nullable String clientName,
        ClientOptions options,
        @Nullable ClientResources resources) {

    public enum Kind {
        /** One address, which is the primary's. */
        STANDALONE,
        /** Several addresses, of which one is the primary's. */
        REPLICATED,
        SENTINEL,
        CLUSTER
    }

    public record Tls(boolean enabled, SslVerifyMode verifyMode, boolean startTls) {}
}
