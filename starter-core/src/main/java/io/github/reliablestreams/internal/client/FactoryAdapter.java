package io.github.reliablestreams.internal.client;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.client.ServerDescription.Kind;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.StaticCredentialsProvider;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** Describes the server that a Spring connection factory connects to. */
public final class FactoryAdapter {

    /** The factory has no getter for a static master/replica configuration, so this field is read instead. */
    private static final String CONFIGURATION = "configuration";

    private FactoryAdapter() {}

    public static ServerDescription describe(LettuceConnectionFactory factory) {
        var server =
                (RedisConfiguration) requireNonNull(new DirectFieldAccessor(factory).getPropertyValue(CONFIGURATION));
        LettuceClientConfiguration client = factory.getClientConfiguration();
        RedisCredentialsProviderFactory logins =
                client.getRedisCredentialsProviderFactory().orElseGet(ConfiguredCredentials::new);
        Location location = locate(server);
        return new ServerDescription(
                location.kind(),
                location.addresses(),
                location.primaryName(),
                factory.getDatabase(),
                node -> node == Node.Kind.SENTINEL
                        ? logins.createSentinelCredentialsProvider((RedisSentinelConfiguration) server)
                        : requireNonNull(logins.createCredentialsProvider(server)),
                new ServerDescription.Tls(client.isUseSsl(), client.getVerifyMode(), client.isStartTls()),
                client.getClientName().orElse(null),
                client.getClientOptions().orElseGet(ClientOptions::create),
                client.getClientResources().orElse(null));
    }

    private static Location locate(RedisConfiguration server) {
        if (server instanceof RedisClusterConfiguration cluster) {
            return new Location(Kind.CLUSTER, nodes(Node.Kind.SERVER, cluster.getClusterNodes()), "");
        }
        if (server instanceof RedisSentinelConfiguration sentinel) {
            String name = requireNonNull(requireNonNull(sentinel.getMaster()).getName());
            return new Location(Kind.SENTINEL, nodes(Node.Kind.SENTINEL, sentinel.getSentinels()), name);
        }
        if (server instanceof RedisStaticMasterReplicaConfiguration replicated) {
            return new Location(
                    Kind.REPLICATED,
                    replicated.getNodes().stream().map(FactoryAdapter::node).toList(),
                    "");
        }
        Node only = server instanceof RedisSocketConfiguration socket
                ? new Node(Node.Kind.SOCKET, socket.getSocket(), 0)
                : node((RedisStandaloneConfiguration) server);
        return new Location(Kind.STANDALONE, List.of(only), "");
    }

    private static Node node(RedisStandaloneConfiguration server) {
        return Node.server(server.getHostName(), server.getPort());
    }

    private static List<Node> nodes(Node.Kind kind, Collection<RedisNode> nodes) {
        return nodes.stream()
                .map(node -> new Node(kind, node.getRequiredHost(), node.getRequiredPort()))
                .toList();
    }

    private record Location(Kind kind, List<Node> addresses, String primaryName) {}

    private static final class ConfiguredCredentials implements RedisCredentialsProviderFactory {

        /** Unlike the default, this logs in as a user who has no password, as the application's connections do. */
        @Override
        public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration configuration) {
            var login = (RedisConfiguration.WithAuthentication) configuration;
            String user = StringUtils.hasText(login.getUsername()) ? login.getUsername() : null;
            char[] password = login.getPassword().toOptional().orElse(user == null ? null : new char[0]);
            return new StaticCredentialsProvider(user, password);
        }
    }

    /** Keeps the factory's field readable in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.reflection()
                    .registerField(
                            requireNonNull(ReflectionUtils.findField(LettuceConnectionFactory.class, CONFIGURATION)));
        }
    }
}
